import pMap from 'p-map';
import { describeFailure } from '../../kube/http/reply.ts';
import { isFailedRead, read } from '../../kube/read.ts';
import { appliedBy } from '../../model/fields/ownership.ts';
import { definitionKey, type KubeObject, typeOf } from '../../model/object.ts';
import { stagesOf, tierOf } from '../../model/order.ts';
import { DONE, err, type Result } from '../../model/result.ts';
import type { Target } from '../../plan/executable-plan.ts';
import { deleteObject } from '../deletion.ts';
import { type Execution, PARALLEL, polling } from '../execution.ts';
import { type JournalEntry, type PruneEntry, targetOf } from '../journal/journal.ts';
import { creationIn, deletedIn, isUncertain, type ObjectState, updatesIn } from '../journal/object-state.ts';
import { PROPAGATION_TIME } from '../recheck.ts';
import { revertDeletion, revertUpdates } from './restore.ts';

/** The objects that the rollback has not been able to undo so far. */
type Remaining = readonly Target[];

async function revertCreation(execution: Execution, state: ObjectState, remaining: Remaining): Promise<Result> {
  const { cluster, plan } = execution;
  const { target } = state.planned;
  const seen = await read(cluster, target.address);
  if (isFailedRead(seen)) return err(describeFailure(seen.failure));
  const now = seen.object;
  const uid = creationIn(state)?.uid;
  const isOurs = uid ? uid === now?.metadata.uid : appliedBy(now, cluster.manager) !== undefined;
  if (!now || !isOurs) return DONE;
  const reason = await plan.policy.findReasonToKeep(target, now, remaining);
  return reason ? err(`This run created it, and it stays: ${reason}.`) : deleteObject(execution, target.address, now);
}

function restoreDeleted(execution: Execution, entry: JournalEntry, old: KubeObject): Promise<Result> {
  const { address, rules } = targetOf(entry);
  return revertDeletion(execution, address, old, {
    onCreated: (uid) => entry.record({ type: 'recreated', uid }),
    // A hook's object gets a new uid in every run, so nothing depends on the old one.
    needsItsUid: !rules.hook,
  });
}

async function revertEffects(execution: Execution, entry: JournalEntry, remaining: Remaining): Promise<Result> {
  const { state } = entry;
  const { target } = state.planned;
  const isCreated = creationIn(state) !== undefined;
  const removed = isCreated ? await revertCreation(execution, state, remaining) : DONE;
  if (!removed.ok) return removed;
  const old = deletedIn(state);
  if (old) return restoreDeleted(execution, entry, old);
  const updates = updatesIn(state);
  return isCreated || updates.length === 0 ? DONE : revertUpdates(execution, target, updates);
}

/** What putting the object back does not undo. */
function caveatOf(state: ObjectState): string | undefined {
  const type = typeOf(state.planned.target.id);
  const creation = creationIn(state);
  if (creation?.uid && (type === 'Job.batch' || type === 'Pod')) return 'Whatever it did while it ran is not undone.';
  const isStuck = type === 'StatefulSet.apps' && state.phase === 'unhealthy' && !creation;
  return isStuck ? 'A Pod of it that is not ready is not replaced until you delete that Pod.' : undefined;
}

async function undo(execution: Execution, entry: JournalEntry, remaining: Remaining): Promise<void> {
  if (execution.signal.aborted) return;
  const caveat = caveatOf(entry.state);
  entry.record({ type: 'undoing' });
  const reverted = await revertEffects(execution, entry, remaining);
  entry.record(reverted.ok ? { type: 'undone', note: caveat } : { type: 'not-undone', note: reverted.error });
}

/** Whether the object could not be restored under a CRD that has been restored since. */
function awaitsEarlierSchema({ journal }: Execution, { state }: JournalEntry): boolean {
  const { id, address } = state.planned.target;
  const definition = journal.objects.get(definitionKey(id.group, address.resource.plural));
  return (
    state.phase === 'not-undone' && !creationIn(state) && !deletedIn(state) && definition?.state.phase === 'undone'
  );
}

async function restoreBlocker(execution: Execution, entry: PruneEntry): Promise<void> {
  const { phase, removal } = entry.state;
  const { address, live, action } = removal;
  const mayBeGone = action === 'delete' && phase !== 'planned' && phase !== 'failed';
  if (!mayBeGone || !address || !live || execution.signal.aborted) return;
  let recreated: { uid?: string } | undefined;
  const onCreated = (uid: string | undefined): void => {
    recreated = { uid };
  };
  const reverted = await revertDeletion(execution, address, live, { onCreated, needsItsUid: true });
  if (!reverted.ok) entry.record({ type: 'restored', message: reverted.error, recreated });
}

/** The reverse of the order of writes. A webhook or a quota that was in the way goes last, or it would be in the way again. */
function rollbackStages({ journal }: Execution, entries: readonly JournalEntry[]): JournalEntry[][] {
  const tier = ({ state }: JournalEntry): number => tierOf(state.planned.target.id);
  const { blockers = [], rest = [] } = Object.groupBy(entries, ({ state }) =>
    journal.blockers.has(state.planned.target.key) ? 'blockers' : 'rest',
  );
  return [...stagesOf(rest, tier).reverse(), ...stagesOf(blockers, tier)];
}

/** Undoes this run's writes. What a hook's Job did cannot be undone, and the journal says so. */
export async function rollBack(execution: Execution): Promise<void> {
  const { journal, log, plan } = execution;
  const touched = [...journal.objects.values()].filter(({ state }) => isUncertain(state) || state.effects.length > 0);
  const lasting = new Set(plan.record.hooks.flatMap(({ key, isLasting }) => (isLasting ? key : [])));
  // The old Pods go on using a hook's Secret or ConfigMap. A new one stays: a Job may have used its password already.
  const canBeUndone = ({ planned, effects }: ObjectState): boolean =>
    !planned.target.rules.hook || (lasting.has(planned.target.key) && effects.some(({ type }) => type !== 'created'));
  const { hooks = [], objects = [] } = Object.groupBy(touched, ({ state }) =>
    canBeUndone(state) ? 'objects' : 'hooks',
  );
  for (const hook of hooks.filter(({ state }) => state.phase === 'passed')) {
    hook.record({ type: 'not-undone', note: 'This hook ran, and what it did cannot be undone.' });
  }

  const notUndone = (): Remaining => objects.filter(({ state }) => state.phase === 'not-undone').map(targetOf);
  log.count('Rolling back', objects.length);
  for (const stage of rollbackStages(execution, objects)) {
    const remaining = notUndone();
    await pMap(stage, (entry) => undo(execution, entry, remaining), PARALLEL);
  }
  // A CRD goes back after its resources, which may be in a version that only the new one serves. Some fit only the old one.
  for await (const _ of polling(execution, PROPAGATION_TIME)) {
    const blocked = objects.filter((entry) => awaitsEarlierSchema(execution, entry));
    if (blocked.length === 0) break;
    const remaining = notUndone();
    await pMap(blocked, (entry) => undo(execution, entry, remaining), PARALLEL);
  }
  await Promise.all(journal.removals.map((entry) => restoreBlocker(execution, entry)));
}
