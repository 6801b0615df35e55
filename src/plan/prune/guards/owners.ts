import memoize from 'memoize';
import type { Cluster, Resource } from '../../../kube/cluster.ts';
import type { Discovery } from '../../../kube/discovery.ts';
import { noAnswer } from '../../../kube/http/reply.ts';
import { isFailedRead, type ReadResult, read } from '../../../kube/read.ts';
import { definitionKey, groupOf, identityOf, type KubeObject, keyOf } from '../../../model/object.ts';
import { type OwnerReference, ownersOf } from '../../../model/references.ts';
import type { Veto } from '../removal.ts';

/** An owner that could not be read, and that may itself belong to what is being deleted. */
export interface UnreadOwner {
  readonly owner: OwnerReference;
  readonly veto: Veto;
}

/** What would make the garbage collector delete an object: the keys of its owners that are to be deleted, direct or not. */
export interface Causes {
  readonly keys: readonly string[];
  readonly unread: readonly UnreadOwner[];
}

/** Returns a function that follows an object's owners upwards. It returns nothing if one of the owners stays. */
export function ownerTracer(
  { cluster, discovery }: { readonly cluster: Cluster; readonly discovery: Discovery },
  toDelete: readonly KubeObject[],
): (object: KubeObject) => Promise<Causes | undefined> {
  const keyByUid = new Map(toDelete.map((object) => [object.metadata.uid, keyOf(identityOf(object))]));
  const deletedKeys = new Set(keyByUid.values());
  const resourceOf = ({ apiVersion, kind }: OwnerReference): Resource | undefined =>
    discovery.serving({ group: groupOf(apiVersion), kind })[0];

  const byUid = new Map(toDelete.map((object) => [object.metadata.uid, object]));

  /** The keys of those in `toDelete` whose deletion would take this one with it, even if it were kept. */
  function ownersAbove(uid: string): string[] {
    const found = new Set([uid]);
    for (const next of found) {
      const object = byUid.get(next);
      const owners = object ? ownersOf(object) : [];
      if (owners.every((owner) => byUid.has(owner.uid))) for (const owner of owners) found.add(owner.uid);
    }
    return [...found].slice(1).flatMap((each) => keyByUid.get(each) ?? []);
  }

  const readOwner = memoize(
    async (owner: OwnerReference, namespace: string): Promise<ReadResult> => {
      const resource = resourceOf(owner);
      if (!resource) return { state: 'failed', failure: noAnswer('Its API is unavailable.') };
      return read(cluster, { resource, namespace: resource.namespaced ? namespace : '', name: owner.name }, 'metadata');
    },
    { cacheKey: ([{ uid }]) => uid },
  );

  async function traceOwner(
    owner: OwnerReference,
    namespace: string,
    visited: readonly string[],
  ): Promise<Causes | undefined> {
    const group = groupOf(owner.apiVersion);
    const resource = resourceOf(owner);
    // Deleting a CRD deletes every resource of its kind.
    const key = keyByUid.get(owner.uid) ?? definitionKey(group, resource?.plural ?? '');
    if (deletedKeys.has(key)) return { keys: [key, ...ownersAbove(owner.uid)], unread: [] };
    // The garbage collector leaves an object alone if it cannot look its owner up.
    if (visited.includes(owner.uid) || (!resource && !discovery.isUnavailable(group))) return undefined;
    const seen = await readOwner(owner, namespace);
    if (isFailedRead(seen)) {
      const what = `${owner.kind} ${owner.name}, which owns a protected object and may belong to it`;
      return { keys: [], unread: [{ owner, veto: { type: 'unknown', what, read: seen } }] };
    }
    const isGone = seen.object?.metadata.uid !== owner.uid || seen.object.metadata.deletionTimestamp;
    return isGone ? { keys: [], unread: [] } : trace(seen.object, [...visited, owner.uid]);
  }

  async function trace(object: KubeObject, visited: readonly string[]): Promise<Causes | undefined> {
    const namespace = object.metadata.namespace ?? '';
    const causes = await Promise.all(ownersOf(object).map((owner) => traceOwner(owner, namespace, visited)));
    if (causes.length === 0 || !causes.every((found) => found !== undefined)) return undefined;
    return { keys: causes.flatMap(({ keys }) => keys), unread: causes.flatMap(({ unread }) => unread) };
  }

  return (object) => trace(object, []);
}
