import { describeFailure } from '../../../kube/http/reply.ts';
import { isFailedRead } from '../../../kube/read.ts';
import { type Identity, keyOf } from '../../../model/object.ts';
import { isCustomGroup } from '../../../model/order.ts';
import { canBeNamedByPod, ownersOf } from '../../../model/references.ts';
import type { PlanContext } from '../../context.ts';
import { isStillProtected, kept, type PruneAction, type Removal, type Veto, withPruneAction } from '../removal.ts';
import { findContents, findMarkedClaims, findSetsInside } from './containers.ts';
import { findDependants, listClaims } from './dependants.ts';
import { findSurvivingUsers, findUsers, type GuardContext } from './in-use.ts';
import { findKeptByOthers } from './kept-elsewhere.ts';
import { findOperators, findUnfinishedDeletions } from './operators.ts';
import { listRunning } from './running.ts';
import { joinSurvivors, readFileSurvivors, readOwnSurvivors } from './survivors.ts';

type Vetoes = ReadonlyMap<string, Veto>;

/** The removal once a guard has objected to its deletion. */
export function vetoed({ context }: Pick<GuardContext, 'context'>, removal: Removal, veto: Veto): Removal {
  if (veto.type === 'needed') return kept(removal, veto.action ?? 'stay', veto.why);
  const cause = describeFailure(veto.read.failure);
  // The identity that applies may have the right that this one lacks, so a plan must show the deletion.
  if (veto.read.state === 'forbidden' && !context.options.isFinalCheck) {
    const note = `This identity may not read ${veto.what}: ${cause} The apply deletes it only if it can check that.`;
    return withPruneAction(removal, 'delete', { checked: 'none', notes: [note] });
  }
  return kept(removal, 'stay', `there is no telling whether it may go without reading ${veto.what}: ${cause}`, {
    checked: 'none',
  });
}

/** The guard for what a set of the same name in another namespace also applies. */
async function findHolders({ context, note }: GuardContext, candidates: readonly Removal[]): Promise<Vetoes> {
  const vetoes = new Map<string, Veto>();
  const { name } = context.options;
  const check = async ({ entry: { id } }: Removal): Promise<void> => {
    const holder = await context.holderOf(id);
    if (holder.state === 'found') {
      // A set of a file is most likely another environment's, which `adopt-from` would delete.
      const remedy = holder.isOfFile
        ? ''
        : `. If this set has moved from there, add adopt-from: fieldwise/${name}@${holder.namespace}`;
      const why = `the set of this name in the namespace ${holder.namespace} also applies it${remedy}`;
      vetoes.set(keyOf(id), { type: 'needed', action: 'forget', why });
    } else if (holder.state === 'forbidden') {
      note(
        'This identity may not list Secrets in all namespaces, so prune cannot tell whether a set of this name elsewhere also applies what it deletes.',
      );
    } else if (isFailedRead(holder)) {
      vetoes.set(keyOf(id), { type: 'unknown', what: 'the sets of this name in other namespaces', read: holder });
    }
  };
  await Promise.all(candidates.map(check));
  return vetoes;
}

async function findOwned(search: GuardContext, candidates: readonly Removal[]): Promise<Vetoes> {
  const { context, removals, isForPlan } = search;
  const doomed = candidates.flatMap(({ live }) => live ?? []);
  if (doomed.length === 0) return new Map();
  const reader = { ...context, isForPlan };
  const leaving = new Set(removals.map(({ entry }) => keyOf(entry.id)));
  const rendered = await Promise.all([readOwnSurvivors(reader, doomed, leaving), readFileSurvivors(context, doomed)]);
  const protectedObjects = removals.filter(isStillProtected).flatMap(({ live }) => live ?? []);
  const survivors = joinSurvivors([...rendered, { objects: protectedObjects }]);
  return findDependants(
    { ...reader, survivors, findUsers: (owned) => findSurvivingUsers(search, owned, doomed) },
    doomed,
  );
}

/** Starts the lists that a plan's guards need for these objects. They would otherwise follow one another. */
export function prefetchLists(context: PlanContext, ids: readonly Identity[]): void {
  const reader = { ...context, isForPlan: true };
  for (const [namespace, inside] of Map.groupBy(ids, (id) => id.namespace)) {
    const lists = [listClaims(reader, namespace), inside.some(canBeNamedByPod) && listRunning(reader, namespace)];
    // The guard that needs a list reports its failure.
    Promise.allSettled(lists);
  }
}

/**
 * Asks who still needs each of `chosen`, and returns all removals with the answers. It only ever turns a deletion into
 * a keep. The order matters, since an object that one guard keeps may need objects that the next one checks.
 *
 * To add a guard, write a function in this folder that returns `Vetoes`, and pass its result to `applyVetoes` below.
 */
export async function applyGuards(search: GuardContext, chosen: ReadonlySet<Removal['entry']>): Promise<Removal[]> {
  let removals = [...search.removals];
  const chosenFor = (...actions: readonly PruneAction[]): Removal[] =>
    removals.filter(
      ({ entry, action, live }) => chosen.has(entry) && actions.includes(action) && !live?.metadata.deletionTimestamp,
    );
  const applyVetoes = (vetoes: Vetoes, { inUse = false } = {}): void => {
    removals = removals.map((removal) => {
      const veto = vetoes.get(keyOf(removal.entry.id));
      const isOpen = chosen.has(removal.entry) && (removal.action === 'delete' || removal.action === 'release');
      return veto && isOpen ? { ...vetoed(search, removal, veto), inUse } : removal;
    });
  };
  const { context } = search;
  const deletionsAtFirst = chosenFor('delete');

  applyVetoes(await findUnfinishedDeletions(context, removals, chosenFor('delete')));
  const [holders, owned, namespaces, claims] = await Promise.all([
    // A release would take the other set's fields away too, since both have one manager.
    findHolders(search, chosenFor('delete', 'release')),
    findOwned({ ...search, removals }, chosenFor('delete')),
    findSetsInside(search, chosenFor('delete')),
    findMarkedClaims(search, chosenFor('delete')),
  ]);
  applyVetoes(holders);
  applyVetoes(owned);
  applyVetoes(claims);
  applyVetoes(namespaces);
  applyVetoes(await findOperators({ ...search, removals }, chosenFor('delete')));
  applyVetoes(await findUsers({ ...search, removals }, chosenFor('delete')), { inUse: true });
  applyVetoes(await findContents(context, removals, chosenFor('delete')));
  applyVetoes(await findKeptByOthers(search, chosenFor('delete')));

  const deletions = new Set(chosenFor('delete').map(({ entry }) => entry));
  const justKept = deletionsAtFirst.filter(({ entry }) => !deletions.has(entry));
  if (justKept.length === 0 || deletions.size === 0) return removals;
  // The garbage collector would take what has just been kept, if its owner is still deleted.
  const hasOwner = justKept.some(({ live }) => live && ownersOf(live).length > 0);
  // It also keeps its Pods, and they may use a Secret that goes with one of the other resources.
  const hasResources = deletions.values().some(({ id }) => isCustomGroup(id.group));
  return hasOwner || hasResources ? applyGuards({ ...search, removals }, chosen) : removals;
}
