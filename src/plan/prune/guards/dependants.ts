import memoize from 'memoize';
import { builtIn, NAMESPACES, type Resource, SECRETS } from '../../../kube/cluster.ts';
import { isFailedRead, type ListResult } from '../../../kube/read.ts';
import { groupOf, identityOf, type KubeObject, keyOf, nameOf } from '../../../model/object.ts';
import { isCustomGroup } from '../../../model/order.ts';
import type { DeletionPolicy } from '../../../model/policy/protection.ts';
import { holdMarkOf, keepMarkOf } from '../../../model/policy/rules.ts';
import { ownersOf } from '../../../model/references.ts';
import type { Veto } from '../removal.ts';
import { type Causes, ownerTracer, type UnreadOwner } from './owners.ts';
import { readSharedList, type SharedReader } from './shared-reads.ts';
import type { Survivors } from './survivors.ts';

/* The guard against the garbage collector, which deletes an object once all of its owners are gone. */

const CLAIMS = builtIn('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims');
/** Operators generate these for a custom resource, and other workloads may come to rely on them. */
const GENERATED: readonly Resource[] = [SECRETS, builtIn('v1', 'ConfigMap', 'configmaps')];
/** Only a cluster-scoped object can own these. */
const CLUSTER_SCOPED: readonly Resource[] = [
  NAMESPACES,
  builtIn('v1', 'PersistentVolume', 'persistentvolumes', false),
  builtIn('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'customresourcedefinitions', false),
];

export interface DependantSearch extends SharedReader {
  readonly deletionPolicy: DeletionPolicy;
  /** The objects that stay, of whatever kind. */
  readonly survivors: Survivors;
  /** Tells which of these Secrets and ConfigMaps something still names. Without it, only their marks count. */
  readonly findUsers?: (owned: readonly KubeObject[]) => Promise<ReadonlyMap<string, Veto>>;
}

/** Why an object of a protected kind must not go with its owner. */
function protectionOfDependant(object: KubeObject, { allowDelete }: DeletionPolicy): string | undefined {
  const mark = keepMarkOf(object) ?? holdMarkOf(object);
  if (mark) return `which has the mark ${mark}`;
  // The claim of an ephemeral volume is meant to go with its Pod.
  const isEphemeral = ownersOf(object).some(({ apiVersion, kind }) => apiVersion === 'v1' && kind === 'Pod');
  return isEphemeral || allowDelete.includes(object.kind) ? undefined : `which takes allow-delete: ${object.kind}`;
}

/** What stands against deleting the owner of a Secret or a ConfigMap. `use` is the answer of the search for its users. */
function vetoForGenerated(object: KubeObject, use: Veto | undefined): Veto | undefined {
  const start = `deleting it would also delete ${nameOf(identityOf(object))}`;
  const mark = keepMarkOf(object) ?? holdMarkOf(object);
  if (mark) return { type: 'needed', why: `${start}, which has the mark ${mark}` };
  return use?.type === 'needed' ? { type: 'needed', why: `${start}, and ${use.why}` } : use;
}

/**
 * Whether an owner that could not be read may belong to `candidate`. A deployer can seldom read other teams' custom
 * resources, and that must not stop all pruning in their namespace. So only a custom resource is assumed to own one.
 */
function mayBelongTo({ owner, veto }: UnreadOwner, candidate: KubeObject): boolean {
  const isForeign =
    veto.type === 'unknown' && veto.read.state === 'forbidden' && isCustomGroup(groupOf(owner.apiVersion));
  return !isForeign || isCustomGroup(groupOf(candidate.apiVersion));
}

/** Many sets share one list, and few of its objects have an owner. */
const ownedAmong = memoize(
  (objects: readonly KubeObject[]) => objects.filter((object) => ownersOf(object).length > 0),
  { cache: new WeakMap() },
);

export function listClaims(reader: SharedReader, namespace: string): Promise<ListResult> {
  return readSharedList(reader, CLAIMS, namespace, 'metadata');
}

/** A veto for each of `toDelete` whose deletion would, or might, also delete a protected object. */
export async function findDependants(
  search: DependantSearch,
  toDelete: readonly KubeObject[],
): Promise<Map<string, Veto>> {
  const { deletionPolicy, survivors } = search;
  const vetoes = new Map<string, Veto>();
  const addVeto = (candidate: KubeObject, veto: Veto): void => {
    const key = keyOf(identityOf(candidate));
    if (!vetoes.has(key)) vetoes.set(key, veto);
  };
  const trace = ownerTracer(search, toDelete);

  function vetoOwners({ keys, unread }: Causes, veto: Veto, candidates: readonly KubeObject[]): void {
    for (const key of keys) if (veto.type === 'needed' || !vetoes.has(key)) vetoes.set(key, veto);
    for (const owner of unread) {
      for (const candidate of candidates) if (mayBelongTo(owner, candidate)) addVeto(candidate, owner.veto);
    }
  }

  async function check(
    dependant: KubeObject,
    why: string | undefined,
    candidates: readonly KubeObject[],
  ): Promise<void> {
    const causes = why && !dependant.metadata.deletionTimestamp ? await trace(dependant) : undefined;
    if (!causes) return;
    const reason = `deleting it would also delete ${nameOf(identityOf(dependant))}, ${why}`;
    vetoOwners(causes, { type: 'needed', why: reason }, candidates);
  }

  async function checkKind(resource: Resource, namespace: string, candidates: readonly KubeObject[]): Promise<void> {
    const listed = await readSharedList(search, resource, namespace, 'metadata');
    if (!isFailedRead(listed)) {
      await Promise.all(
        ownedAmong(listed.objects).map((found) =>
          check(found, protectionOfDependant(found, deletionPolicy), candidates),
        ),
      );
    } else if (listed.state === 'failed' || !deletionPolicy.allowDelete.includes(resource.kind)) {
      const what = `the ${resource.plural} that it may own`;
      for (const candidate of candidates) addVeto(candidate, { type: 'unknown', what, read: listed });
    }
  }

  async function checkGenerated(namespace: string, candidates: readonly KubeObject[]): Promise<void> {
    const owned = new Map<KubeObject, Causes>();
    const readOwned = async (resource: Resource): Promise<void> => {
      const listed = await readSharedList(search, resource, namespace, 'metadata');
      if (isFailedRead(listed)) {
        const what = `the ${resource.plural} that it may own`;
        for (const candidate of candidates) addVeto(candidate, { type: 'unknown', what, read: listed });
        return;
      }
      const objects = ownedAmong(listed.objects).filter(({ metadata }) => !metadata.deletionTimestamp);
      const causes = await Promise.all(objects.map(trace));
      for (const [index, object] of objects.entries()) {
        const found = causes[index];
        if (found && found.keys.length + found.unread.length > 0) owned.set(object, found);
      }
    };
    await Promise.all(GENERATED.map(readOwned));

    const users = await search.findUsers?.([...owned.keys()]);
    for (const [object, causes] of owned) {
      const veto = vetoForGenerated(object, users?.get(keyOf(identityOf(object))));
      if (veto) vetoOwners(causes, veto, candidates);
    }
  }

  const byNamespace = Map.groupBy(toDelete, ({ metadata }) => metadata.namespace ?? '');
  const possibleOwners = ({ metadata }: KubeObject): KubeObject[] => [
    ...(byNamespace.get('') ?? []),
    ...((metadata.namespace && byNamespace.get(metadata.namespace)) || []),
  ];
  const customResources = Map.groupBy(
    toDelete.filter(({ apiVersion }) => isCustomGroup(groupOf(apiVersion))),
    ({ metadata }) => metadata.namespace ?? '',
  );
  await Promise.all([
    ...[...customResources].map(([namespace, candidates]) => checkGenerated(namespace, candidates)),
    ...[...byNamespace].flatMap(([namespace, candidates]) =>
      [CLAIMS, ...(namespace ? [] : CLUSTER_SCOPED)].map((resource) => checkKind(resource, namespace, candidates)),
    ),
    ...survivors.objects
      .filter((object) => ownersOf(object).length > 0 && possibleOwners(object).length > 0)
      .map((object) => check(object, 'which stays', possibleOwners(object))),
  ]);
  const { unread } = survivors;
  if (unread) {
    for (const candidate of toDelete)
      addVeto(candidate, { type: 'unknown', what: 'the objects that it may own', read: unread });
  }
  return vetoes;
}
