import pMap from 'p-map';
import { setOwners } from '../kube/cluster.ts';
import { describeFailure, type Reply } from '../kube/http/reply.ts';
import { preconditionsFor, sendPinned } from '../kube/pin.ts';
import { isFailedRead, objectIfFound, read, readMany } from '../kube/read.ts';
import { isUnserved } from '../kube/unserved.ts';
import { entriesOf } from '../model/fields/ownership.ts';
import { awaitsOperator } from '../model/finalizers.ts';
import { type KubeObject, keyOf, namespaceKey } from '../model/object.ts';
import { isFoundation, stagesOf, tierOf } from '../model/order.ts';
import type { Removal } from '../plan/executable-plan.ts';
import { awaitGone } from './deletion.ts';
import { ATTEMPTS, type Execution, KEEPS_CHANGING, PARALLEL, polling } from './execution.ts';
import { fail, type PruneEntry } from './journal/journal.ts';
import { hasPruneFailed } from './journal/prune-state.ts';

type Entries = readonly PruneEntry[];

const removalOf = ({ state }: PruneEntry): Removal => state.removal;
const isDeletion = (entry: PruneEntry): boolean => removalOf(entry).action === 'delete';
const hasFailed = ({ state }: PruneEntry): boolean => hasPruneFailed(state);

function finish({ journal }: Execution, entry: PruneEntry): void {
  entry.record({ type: 'done' });
  if (isDeletion(entry)) journal.written.add(keyOf(removalOf(entry).entry.id));
}

/** How long the server may take to serve a version that this run has added to a CRD. */
const TIME_TO_SERVE = 5000;

async function sendOnceServed(execution: Execution, removal: Removal, send: () => Promise<Reply>): Promise<Reply> {
  let reply = await send();
  for await (const _ of polling(execution, TIME_TO_SERVE)) {
    if (reply.ok || !isUnserved(reply) || execution.plan.policy.isGoneWithDefinition(removal)) break;
    reply = await send();
  }
  return reply;
}

/** Deletes or releases an object. If it has changed since it was judged, it is judged again and stays `planned`. */
async function tryRemoval(execution: Execution, entry: PruneEntry): Promise<unknown> {
  const { cluster, plan, options } = execution;
  const { address, live, action } = removalOf(entry);
  if (!address || !live || action === 'forget' || action === 'stay') return finish(execution, entry);

  const send = (current: KubeObject): Promise<Reply> => {
    if (action === 'delete') return cluster.write.delete(address, current.metadata);
    const others = entriesOf(current).filter(({ manager }) => !plan.managers.includes(manager));
    return cluster.write.patch(address, [...preconditionsFor(current), setOwners(others)]);
  };
  entry.record({ type: 'sending' });
  const reply = await sendOnceServed(execution, removalOf(entry), () => sendPinned(cluster, address, live, send));
  if (!reply.ok && !reply.uncertain) entry.record({ type: 'refused' });
  if (!reply.ok && isUnserved(reply)) {
    if (plan.policy.isGoneWithDefinition(removalOf(entry))) return finish(execution, entry);
    return fail(entry, `The cluster no longer serves ${address.resource.apiVersion}, so it may still exist.`);
  }
  if (!reply.ok && reply.status !== 404 && reply.status !== 409) return fail(entry, describeFailure(reply));

  const seen = reply.status === 409 ? await read(cluster, address) : undefined;
  if (seen && isFailedRead(seen)) return fail(entry, describeFailure(seen.failure));
  const now = reply.ok ? reply.object : seen?.object;
  // The answer to a deletion is a Status, with no such timestamp, if the object went at once.
  const isTerminating = now?.metadata?.deletionTimestamp !== undefined;
  if (seen?.object && !isTerminating)
    return entry.record({ type: 'rejudged', removal: plan.policy.rejudge(removalOf(entry), seen.object) });
  if (action !== 'delete' || !isTerminating) return finish(execution, entry);
  if (options.wait) return entry.record({ type: 'terminating' });
  if (awaitsOperator(now)) entry.record({ type: 'rejudged', removal: { ...removalOf(entry), isRemembered: true } });
  return finish(execution, entry);
}

async function remove(execution: Execution, entry: PruneEntry): Promise<void> {
  const isOpen = (): boolean => entry.state.phase === 'planned';
  for (let attempt = 0; isOpen() && attempt < ATTEMPTS; attempt++) await tryRemoval(execution, entry);
  if (isOpen()) fail(entry, KEEPS_CHANGING);
}

/** A deletion is done when the object is gone. Until then it stays in the inventory. */
async function awaitDeletion(execution: Execution, entry: PruneEntry): Promise<void> {
  const { address, live } = removalOf(entry);
  if (!address) return;
  const gone = await awaitGone(execution, address, live?.metadata.uid);
  if (gone.ok) finish(execution, entry);
  else fail(entry, gone.error);
}

async function removeAll(execution: Execution, stage: Entries): Promise<void> {
  await pMap(stage, (entry) => remove(execution, entry), PARALLEL);
  const terminating = stage.filter(({ state }) => state.phase === 'terminating');
  execution.log.count('Waiting for the deletion of', terminating.length);
  await Promise.all(terminating.map((entry) => awaitDeletion(execution, entry)));
}

/** Asks the guards again, since the cluster may have changed during the writes and the wait. */
async function guardAgain({ plan, journal }: Execution, stage: Entries): Promise<void> {
  const chosen = new Set(stage.filter(isDeletion).map(removalOf));
  if (chosen.size === 0) return;
  const guarded = await plan.policy.guard(journal.removals.map(removalOf), chosen);
  for (const [index, entry] of journal.removals.entries()) {
    const removal = guarded[index];
    if (removal && chosen.has(removalOf(entry))) entry.record({ type: 'rejudged', removal });
  }
}

/** An object that stays because a new resource names it may by now have been adopted by that resource's controller. */
async function releaseAdopted({ cluster, plan }: Execution, stage: Entries): Promise<void> {
  const inUse = stage.filter((entry) => removalOf(entry).inUse && removalOf(entry).action === 'stay');
  const addresses = inUse.flatMap((entry) => removalOf(entry).address ?? []);
  const reads = readMany(cluster, addresses, 'whole');
  for (const entry of inUse) {
    const { address } = removalOf(entry);
    const live = address && objectIfFound(await reads.get(address));
    const removal = live && plan.policy.rejudge(removalOf(entry), live);
    if (removal?.action === 'release') entry.record({ type: 'rejudged', removal });
  }
}

function stillPlanned({ journal }: Execution): PruneEntry[] {
  return journal.removals.filter(({ state }) => state.phase === 'planned');
}

/** Deletes the webhooks, policies and quotas that would refuse the writes. Returns whether that worked. */
export async function deleteBlockers(execution: Execution): Promise<boolean> {
  const isBlocker = (entry: PruneEntry): boolean => execution.journal.blockers.has(keyOf(removalOf(entry).entry.id));
  const due = stillPlanned(execution).filter((entry) => isDeletion(entry) && isBlocker(entry));
  await removeAll(execution, due);
  return !due.some(hasFailed);
}

/** The order of an apply, reversed. Namespaces and CRDs go last. */
function pruneStages(entries: Entries): PruneEntry[][] {
  const { foundation = [], rest = [] } = Object.groupBy(entries, (entry) =>
    isFoundation(removalOf(entry).entry.id) ? 'foundation' : 'rest',
  );
  const waves = stagesOf(rest, (entry) => -(removalOf(entry).wave ?? 0));
  return [...waves.flatMap((wave) => stagesOf(wave, (entry) => -tierOf(removalOf(entry).entry.id))), foundation];
}

function forgetHandedOver({ plan }: Execution, entries: Entries): void {
  for (const entry of entries.filter((each) => plan.policy.isHandedOver(removalOf(each)))) {
    entry.record({ type: 'rejudged', removal: { ...removalOf(entry), action: 'forget', isRemembered: false } });
  }
}

/** The Namespace of the inventory, if a destroy deletes it. The lock goes with it, so that comes after the unlock. */
function homeDeletions(execution: Execution): PruneEntry[] {
  const home = namespaceKey(execution.plan.record.stored.address.namespace);
  return stillPlanned(execution).filter((entry) => isDeletion(entry) && keyOf(removalOf(entry).entry.id) === home);
}

/** The last step of a destroy. Returns whether it worked. */
export async function pruneHome(execution: Execution): Promise<boolean> {
  const stage = homeDeletions(execution);
  await guardAgain(execution, stage);
  await removeAll(execution, stage);
  return !stage.some(hasFailed);
}

/** Deletes and releases what has left the render. Returns whether all of that worked. */
export async function prune(execution: Execution): Promise<boolean> {
  const home = homeDeletions(execution);
  const due = stillPlanned(execution);
  execution.log.count('Pruning', due.filter(isDeletion).length);
  forgetHandedOver(execution, due);
  for (const stage of pruneStages(due.filter((entry) => !home.includes(entry)))) {
    await guardAgain(execution, stage);
    await releaseAdopted(execution, stage);
    await removeAll(execution, stage);
    // A finalizer may need what the later stages delete: its operator, and the operator's account and roles.
    if (execution.signal.aborted || stage.some(hasFailed)) return false;
  }
  return true;
}
