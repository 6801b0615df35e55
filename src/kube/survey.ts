import { dig, listAt, textAt } from '../model/json.ts';
import type { KubeObject } from '../model/object.ts';
import type { Address, Cluster, Detail } from './cluster.ts';
import type { Failure } from './reply.ts';

/** A read that failed says nothing about the object: it is never taken for "absent". */
export type Sighting = { readonly ok: true; readonly object?: KubeObject } | Failure;

/** Fewer objects than this are read singly, side by side, as quickly as a list would come. */
const WORTH_A_LIST = 16;
/** How many foreign objects may be listed for each of ours before single reads are cheaper. */
const TOLERATED = { metadata: 5, whole: 2 };
const PAGE = { metadata: 2500, whole: 500 };

/** Items of a list, and metadata-only answers, do not carry their own type. */
function typed(object: KubeObject, { resource: { apiVersion, kind } }: Address): Sighting {
  return { ok: true, object: { ...object, apiVersion, kind } };
}

export async function sight(cluster: Cluster, address: Address, detail: Detail = 'whole'): Promise<Sighting> {
  const reply = await cluster.get(address, detail);
  if (reply.ok) return typed(reply.object, address);
  return reply.status === 404 ? { ok: true } : reply;
}

/** Pages through a list for as long as that pays. `complete` means that whatever was not found does not exist. */
async function scan(
  cluster: Cluster,
  wanted: readonly Address[],
  namespace: string,
  detail: Detail,
): Promise<{ found: Map<Address, Sighting>; complete: boolean }> {
  const missing = new Map(wanted.map((address) => [`${address.namespace}/${address.name}`, address]));
  const found = new Map<Address, Sighting>();
  const limit = String(Math.min(PAGE[detail], wanted.length * TOLERATED[detail] + 50));
  for (let page: string | undefined; wanted[0]; ) {
    const reply = await cluster.list(wanted[0].resource, namespace, detail, { limit, continue: page });
    if (!reply.ok) break;
    for (const object of listAt(reply.object, 'items') as readonly KubeObject[]) {
      const key = `${object.metadata.namespace ?? ''}/${object.metadata.name}`;
      const address = missing.get(key);
      if (address && missing.delete(key)) found.set(address, typed(object, address));
    }
    page = textAt(reply.object, 'metadata', 'continue');
    if (!page) return { found, complete: true };
    const remaining = Number(dig(reply.object, 'metadata', 'remainingItemCount') ?? Number.POSITIVE_INFINITY);
    if (remaining > missing.size * TOLERATED[detail]) break;
  }
  return { found, complete: false };
}

/**
 * Reads many objects with few requests: a list for each kind and namespace that holds enough of them, one across
 * namespaces for those spread thin, and single reads for the rest and wherever a list is forbidden or too long.
 */
export function survey(
  cluster: Cluster,
  addresses: readonly Address[],
  detail: Detail,
): Map<Address, Promise<Sighting>> {
  const sightings = new Map<Address, Promise<Sighting>>();
  const read = (group: readonly Address[], namespace: string): void => {
    // Someone else's CRDs can run to megabytes each.
    const heavy = detail === 'whole' && group[0]?.resource.kind === 'CustomResourceDefinition';
    const listing = group.length >= WORTH_A_LIST && !heavy ? scan(cluster, group, namespace, detail) : undefined;
    for (const address of group) {
      const single = (): Promise<Sighting> => sight(cluster, address, detail);
      const listed = listing?.then(({ found, complete }) => found.get(address) ?? (complete ? ABSENT : single()));
      sightings.set(address, listed ?? single());
    }
  };
  for (const ofKind of Map.groupBy(addresses, ({ resource }) => `${resource.apiVersion}/${resource.kind}`).values()) {
    const groups = [...Map.groupBy(ofKind, ({ namespace }) => namespace)];
    for (const [namespace, group] of groups) if (group.length >= WORTH_A_LIST) read(group, namespace);
    const thin = groups.flatMap(([, group]) => (group.length < WORTH_A_LIST ? group : []));
    read(thin, '');
  }
  return sightings;
}

const ABSENT: Sighting = { ok: true };
