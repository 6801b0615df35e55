import type { InventoryEntry } from '../../inventory/inventory.ts';
import type { Address } from '../../kube/cluster.ts';
import { resourcesDefinedBy } from '../../kube/discovery.ts';
import { describeFailure } from '../../kube/http/reply.ts';
import { isFailedRead, objectIfFound, type ReadResult, readMany } from '../../kube/read.ts';
import { isUnserved } from '../../kube/unserved.ts';
import { awaitsOperator, finalizersOf } from '../../model/finalizers.ts';
import { hookOf } from '../../model/hook.ts';
import { listNames } from '../../model/name-list.ts';
import { CRD, definitionKey, groupOf, type KubeObject, keyOf, typeOf } from '../../model/object.ts';
import { isCustomGroup, isFoundation } from '../../model/order.ts';
import { whyProtected } from '../../model/policy/protection.ts';
import { keepMarkOf } from '../../model/policy/rules.ts';
import { ownersOf } from '../../model/references.ts';
import { addressOf, type PlanContext } from '../context.ts';
import { contextForHook } from '../former-sets.ts';
import { explainRefusal, findDeferral } from '../object/refusal.ts';
import { describeResources } from './crd-resources.ts';
import { applyGuards, prefetchLists, vetoed } from './guards/guards.ts';
import { withHandovers } from './handover.ts';
import type { PruneHistory } from './history.ts';
import { kept, pruneActionFor, type Removal, withManualRemedy, withPruneAction } from './removal.ts';

export interface Pruning {
  readonly removals: readonly Removal[];
  /** The searches that this identity may not make. */
  readonly notes: readonly string[];
}

/** A deletion is done when the object is gone, so one that a finalizer holds is still to be done. */
function terminating(context: PlanContext, removal: Removal, live: KubeObject): Removal {
  const isOurs = pruneActionFor(removal.entry, live, context.deletionPolicy).action === 'delete';
  const isAwaited = context.options.wait || awaitsOperator(live);
  if (!isOurs || !isAwaited || !context.options.prune) return { entry: removal.entry, action: 'forget' };
  const finalizers = finalizersOf(live).join(', ');
  const note = `It is being deleted already${finalizers && `, and the finalizers ${finalizers} hold it`}.`;
  return withPruneAction({ ...removal, live }, 'delete', { notes: [note] });
}

/** Whether an object may be deleted, going by the inventory alone. */
function mayDelete({ options, deletionPolicy }: PlanContext, entry: InventoryEntry): boolean {
  return options.prune && entry.created && !whyProtected(entry.id, deletionPolicy);
}

/** What becomes of an object, going by its own state alone. */
function judge(context: PlanContext, removal: Removal, seen: ReadResult | undefined): Removal {
  const { entry } = removal;
  const { deletionPolicy, options, discovery } = context;
  if (discovery.isUnavailable(entry.id.group)) return kept({ entry }, 'stay', 'its API is unavailable');
  // A kind that is not served has no objects today, but its API may come back with them.
  if (!seen) return { entry, action: 'stay' };
  if (isFailedRead(seen)) {
    if (!mayDelete(context, entry)) return kept(removal, 'stay', `it cannot be read: ${describeFailure(seen.failure)}`);
    return vetoed({ context }, removal, { type: 'unknown', what: 'the object itself', read: seen });
  }
  const live = seen.object;
  if (!live) return { entry, action: 'forget' };
  if (live.metadata.deletionTimestamp) return terminating(context, removal, live);
  const { action, why } = pruneActionFor(entry, live, deletionPolicy);
  // Released long since, and remembered only so that its Namespace or CRD is never deleted from under it.
  if (keepMarkOf(live) && action === 'forget') return { entry, live, action: 'stay' };
  if (!options.prune) return kept({ ...removal, live }, 'stay', 'prune is off');
  if (action !== 'delete') return kept({ ...removal, live }, action, why);
  const notes = isFoundation(entry.id) ? ['Every object that it holds goes with it, whoever made it.'] : [];
  return withPruneAction({ ...removal, live }, action, { notes });
}

async function dryRunDeletion(context: PlanContext, removal: Removal): Promise<Removal> {
  const { entry, address, live, plan } = removal;
  if (removal.action !== 'delete' || !address || !live || !plan || live.metadata.deletionTimestamp) return removal;
  const reply = await context.cluster.dry.delete(address, { uid: live.metadata.uid });
  if (reply.ok || reply.status === 404) return removal;
  const deferral = await findDeferral(context, { id: entry.id, body: live }, reply);
  if (deferral) {
    const notes = [...plan.notes, deferral.note];
    return { ...removal, blockers: deferral.blockers, plan: { ...plan, checked: 'none', notes } };
  }
  const error = `It has left the render and cannot be deleted: ${explainRefusal(reply, entry.id)}`;
  return { ...removal, plan: { ...plan, action: 'error', checked: 'none', error } };
}

/** Discovery lags behind a CRD, so a 404 may be about a version that is no longer served, and not about the object. */
async function confirmAbsence(
  { cluster }: PlanContext,
  address: Address,
  seen: ReadResult | undefined,
): Promise<ReadResult | undefined> {
  if (seen?.state !== 'absent' || !isCustomGroup(groupOf(address.resource.apiVersion))) return seen;
  const reply = await cluster.get(address, 'metadata');
  return !reply.ok && isUnserved(reply) ? undefined : seen;
}

async function nameResources(context: PlanContext, removal: Removal): Promise<Removal> {
  const { entry, action, live, plan } = removal;
  if (action !== 'delete' || typeOf(entry.id) !== CRD || !live || !plan) return removal;
  const resources = await describeResources(context, live);
  return resources ? { ...removal, plan: { ...plan, notes: [...plan.notes, resources] } } : removal;
}

/** Prune comes after the writes, and by then the set's own CRD may have stopped serving the version that was read. */
function withAddressAfterWrites({ targets }: PlanContext, removal: Removal): Removal {
  const { entry, address } = removal;
  const crd = address && targets.get(definitionKey(entry.id.group, address.resource.plural));
  if (!crd) return removal;
  const served = resourcesDefinedBy(crd.body);
  const resource = served.find(({ apiVersion }) => apiVersion === address.resource.apiVersion) ?? served[0];
  return resource ? { ...removal, address: { ...address, resource } } : removal;
}

function withEarlierKeeps({ options: { keptEarlier = [] } }: PlanContext, removals: readonly Removal[]): Removal[] {
  const byKey = new Map(keptEarlier.map((removal) => [keyOf(removal.entry.id), removal]));
  return removals.map((removal) => {
    const earlier = removal.action === 'delete' ? byKey.get(keyOf(removal.entry.id)) : undefined;
    return earlier ? { ...earlier, entry: removal.entry, live: removal.live } : removal;
  });
}

/** The set does not delete a released object. The garbage collector still does, if all of its owners go. */
function withCollectionNotes(removals: readonly Removal[]): Removal[] {
  const deleted = new Set(removals.flatMap(({ action, live }) => (action === 'delete' && live?.metadata.uid) || []));
  return removals.map((removal) => {
    const { plan, live } = removal;
    const owners = live && plan?.action === 'keep' ? ownersOf(live) : [];
    if (!plan || owners.length === 0 || !owners.every(({ uid }) => deleted.has(uid))) return removal;
    const names = listNames(owners.map(({ kind, name }) => `${kind} ${name}`));
    const note = `It is deleted all the same: it belongs to ${names}, which this run deletes, and Kubernetes deletes it too.`;
    return { ...removal, plan: { ...plan, notes: [note] } };
  });
}

/** Decides what becomes of `leaving`, the inventory's entries that a complete render no longer has. */
export async function planRemovals(
  context: PlanContext,
  leaving: readonly InventoryEntry[],
  history: PruneHistory,
): Promise<Pruning> {
  const unjudged = leaving.map(
    (entry): Removal => ({ entry, action: 'stay', address: addressOf(entry, context.discovery) }),
  );
  const reads = readMany(
    context.cluster,
    unjudged.flatMap(({ address }) => address ?? []),
    'whole',
  );
  const likely = leaving.filter((entry) => mayDelete(context, entry) && !history.whyKept(entry.id));
  prefetchLists(
    context,
    likely.map(({ id }) => id),
  );
  const judged = await Promise.all(
    unjudged.map(async (removal) => {
      const { entry, address } = removal;
      const seen = address && (await confirmAbsence(context, address, await reads.get(address)));
      const live = objectIfFound(seen);
      const own = live && context.options.destroy && hookOf(live) ? await contextForHook(context, live) : context;
      const result = judge(own, removal, seen);
      const why = result.action === 'delete' && !result.live?.metadata.deletionTimestamp && history.whyKept(entry.id);
      return why ? kept(result, 'stay', withManualRemedy(why, entry.id)) : result;
    }),
  );

  const notes = new Set<string>();
  const search = {
    context,
    removals: withEarlierKeeps(context, await withHandovers(context, judged, history)),
    beforeWrites: true,
    isForPlan: true,
    note: (sentence: string) => notes.add(sentence),
  };
  const guarded = withCollectionNotes(await applyGuards(search, new Set(leaving)));
  const removals = await Promise.all(
    guarded.map(async (removal) => {
      const checked = await dryRunDeletion(context, await nameResources(context, removal));
      return withAddressAfterWrites(context, checked);
    }),
  );
  return { removals, notes: [...notes] };
}
