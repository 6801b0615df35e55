import memoize from 'memoize';
import type { Discovery } from '../../../kube/discovery.ts';
import { isFailedRead, objectIfFound, type ReadResult, readMany } from '../../../kube/read.ts';
import { managerOf } from '../../../model/fields/ownership.ts';
import { awaitsOperator } from '../../../model/finalizers.ts';
import { definitionKey, type KubeObject, keyOf, nameOf, namespaceKey } from '../../../model/object.ts';
import { isCustomGroup, isFoundation } from '../../../model/order.ts';
import { keepMarkOf } from '../../../model/policy/rules.ts';
import { addressOf, type PlanContext } from '../../context.ts';
import type { LeavingObject } from '../../peers.ts';
import { pruneActionFor, type Removal, type Veto } from '../removal.ts';
import type { GuardContext } from './in-use.ts';
import { shareRead } from './shared-reads.ts';

/* Another set of the file may keep an object that it no longer renders, such as a volume claim. */

/** By the key of the Namespace and of the CRD that hold them. */
const groupByContainer = memoize(
  (leaving: readonly LeavingObject[], discovery: Discovery) => {
    const held = leaving.flatMap((object) => {
      const { id } = object.entry;
      const containers = [namespaceKey(id.namespace), definitionKey(id.group, discovery.serving(id)[0]?.plural ?? '')];
      return containers.map((container) => ({ container, object }));
    });
    return Map.groupBy(held, ({ container }) => container);
  },
  { cache: new WeakMap() },
);

/** That set's own plan may be waiting for this one, so its answer is worked out from the object. */
function isKeptBySet({ set, settings, entry }: LeavingObject, live: KubeObject): boolean {
  if (!settings.prune || keepMarkOf(live)) return true;
  const policy = { managers: [managerOf(set)], allowDelete: settings.allowDelete };
  return pruneActionFor(entry, live, policy).action === 'stay';
}

async function readLeavingObjects(
  { cluster, discovery }: PlanContext,
  objects: readonly LeavingObject[],
): Promise<{ object: LeavingObject; read: ReadResult | undefined }[]> {
  const served = objects.flatMap((object) => {
    const address = addressOf(object.entry, discovery);
    return address ? [{ object, address }] : [];
  });
  const addresses = served.map(({ address }) => address);
  const reads = readMany(cluster, addresses, 'whole');
  return Promise.all(served.map(async ({ object, address }) => ({ object, read: await reads.get(address) })));
}

function goesFirst({ context, beforeWrites }: GuardContext, { set }: LeavingObject): boolean {
  return beforeWrites && context.peers.comesFirst(set);
}

/** The custom resources with finalizers that other sets have yet to delete when this set prunes. */
export async function readUnfinalized(search: GuardContext): Promise<LeavingObject[]> {
  const { context, isForPlan } = search;
  const { peers, entries } = context;
  const all = await shareRead({ ...context, isForPlan }, 'leaving with finalizers', async () => {
    const resources = (await peers.readLeaving()).filter(({ entry }) => isCustomGroup(entry.id.group));
    return (await readLeavingObjects(context, resources)).flatMap(({ object, read }) => {
      const live = objectIfFound(read);
      return live && awaitsOperator(live) && !isKeptBySet(object, live) ? object : [];
    });
  });
  return all.filter((object) => !entries.has(keyOf(object.entry.id)) && !goesFirst(search, object));
}

async function findKeptInside(search: GuardContext, objects: readonly LeavingObject[]): Promise<Veto | undefined> {
  let later: string | undefined;
  for (const { object, read } of await readLeavingObjects(search.context, objects)) {
    const name = `${nameOf(object.entry.id)} of the set "${object.set}"`;
    if (read && isFailedRead(read)) return { type: 'unknown', what: `${name}, which it holds`, read };
    if (!read?.object || read.object.metadata.deletionTimestamp) continue;
    if (isKeptBySet(object, read.object)) return { type: 'needed', why: `it holds ${name}, which stays` };
    if (!goesFirst(search, object)) later ??= name;
  }
  // What it holds may be the resource, or the operator that must clear the resource's finalizers.
  const [resource] = later ? await readUnfinalized(search) : [];
  if (!resource) return undefined;
  const why = `it holds ${later}, and the set "${resource.set}" has yet to delete a resource with finalizers`;
  return { type: 'needed', why };
}

/** The guard for a Namespace or a CRD that holds what another set of the file keeps. */
export async function findKeptByOthers(
  search: GuardContext,
  candidates: readonly Removal[],
): Promise<Map<string, Veto>> {
  const { context } = search;
  const vetoes = new Map<string, Veto>();
  const keys = candidates.filter(({ entry }) => isFoundation(entry.id)).map(({ entry }) => keyOf(entry.id));
  if (keys.length === 0) return vetoes;
  const byContainer = groupByContainer(await context.peers.readLeaving(), context.discovery);
  const check = async (key: string): Promise<void> => {
    const inside = (byContainer.get(key) ?? []).map(({ object }) => object);
    const ofOthers = inside.filter(({ entry }) => !context.entries.has(keyOf(entry.id)));
    const veto = await findKeptInside(search, ofOthers);
    if (veto) vetoes.set(key, veto);
  };
  await Promise.all(keys.map(check));
  return vetoes;
}
