import type { CrdFile } from '../inventory/render-record.ts';
import type { Address, Cluster } from '../kube/cluster.ts';
import type { Discovery } from '../kube/discovery.ts';
import type { Reply } from '../kube/http/reply.ts';
import type { ReadResult } from '../kube/read.ts';
import type { ObjectImages, SetImages } from '../model/image.ts';
import type { JsonMap } from '../model/json.ts';
import type { Identity, KubeObject, Manifest } from '../model/object.ts';
import type { SourceSettings } from '../model/settings.ts';

/** Learns what a render reads besides its files, so that a later run can tell whether it would give the same. */
export interface RenderObserver {
  noteLookup(address: Address, reply: Promise<Reply>): void;
  noteVariable(name: string): void;
  /** Takes a file of a chart's output that holds only CRDs, by the digest of its text. */
  noteCrdFile(digest: string, manifests: readonly Manifest[]): void;
  /** The render reads something that no record can stand for, such as the clock. */
  noteUnrecordable(): void;
}

/** The Helm release that a chart is rendered as, and the cluster that it sees. */
export interface Release {
  readonly name: string;
  readonly namespace: string;
  readonly upgrade: boolean;
  /** The gateway reads from this to answer Helm. */
  readonly cluster: Pick<Cluster, 'fetch' | 'get' | 'list'>;
  readonly discovery: Discovery;
  /** The answer to `/version`. */
  readonly version: JsonMap;
  /** The Secrets that the set has applied. A chart is likely to look them up. */
  readonly secrets?: readonly Identity[];
  readonly observer?: Pick<RenderObserver, 'noteLookup'>;
}

/** What the set has in the cluster, for images that get no tag from this run. */
export interface Deployed {
  /** As the inventory has them. */
  readonly images: SetImages;
  /** One object's part of `images`. Nothing if the inventory does not know the object. */
  imagesOf(object: KubeObject): ObjectImages | undefined;
  /** The live object of each manifest, in their order. */
  readLive(objects: readonly KubeObject[]): Promise<ReadResult[]>;
}

export interface RenderRequest extends SourceSettings {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly signal: AbortSignal;
  /** Known before the cluster has answered, so that Helm can start early. Called only for a chart. */
  releaseName?(): Pick<Release, 'name' | 'namespace'>;
  /** Called only for a chart, so that plain files and Kustomize render while the connection is being made. */
  release(): Promise<Release>;
  /** Containers get the images that the inventory has for them, with or without a line in `images`. */
  readonly usesRecordedImages?: boolean;
  /** The lines of `images` that other sets have too. They need not match a container of this one. */
  readonly sharedImages?: ReadonlySet<string>;
  readonly observer?: RenderObserver;
  /** Gathers the names in `vars` and `secrets` that the render uses. */
  readonly usedNames?: Set<string>;
  /** The files of CRDs that need not be parsed. It never fails. */
  readonly recordedCrds?: Promise<readonly CrdFile[]>;
  /** The render returns before its scratch folders are gone, since a large chart's take long to remove. */
  readonly cleansUpLater?: boolean;
  /** Called only where an image depends on it. */
  deployed(): Promise<Deployed>;
}
