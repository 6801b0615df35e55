import { OWED } from '../inventory/inventory.ts';
import { isFailedRead, objectIfFound, read } from '../kube/read.ts';
import { entriesOf } from '../model/fields/ownership.ts';
import { type Hook, type HookPhase, hookOf, phaseOf, runsToAnEnd } from '../model/hook.ts';
import { type KubeObject, nameOf, typeOf } from '../model/object.ts';
import { isFoundation } from '../model/order.ts';
import { isCreatorAmong } from '../model/policy/adoption.ts';
import { findEmptiedKeys } from '../model/policy/needs-review.ts';
import { type DeletionPolicy, whyNotDeletable, whyProtected } from '../model/policy/protection.ts';
import type { PlanContext } from './context.ts';
import type { Hooks } from './executable-plan.ts';
import { contextForHook } from './former-sets.ts';
import { inHookOrder } from './hook-order.ts';
import { plannedCreation } from './object/create.ts';
import { failedObject, type PlannedObject, planOf } from './object/planned-object.ts';
import { preview } from './object/preview.ts';
import { dryRunAsNew } from './object/recreate.ts';
import { explainRefusal, findDeferral } from './object/refusal.ts';
import { findHookOwnerVeto } from './prune/replacement-guard.ts';
import type { Target } from './target.ts';

export interface HookHistory {
  /** Each hook's digest as of the last deploy. */
  readonly recorded: Readonly<Record<string, string>>;
  /** The hooks whose objects should exist. */
  readonly objects: Readonly<Record<string, string>>;
  readonly upgrade: boolean;
  /** An object of the set changes. */
  readonly changed: boolean;
  /** The charts, their values or a hook's image differ from the last deploy's, which tells an edit of a hook from a random value. */
  readonly chartsChanged: boolean;
}

/** Whether a hook's object is meant to stay, as a ConfigMap is that the set's Pods go on using. */
export function isLasting({ id, rules: { hook } }: Target): boolean {
  return hook?.events.some(phaseOf) === true && !runsToAnEnd(id) && !hook.deletePolicies.includes('hook-succeeded');
}

function isHookOrOurs(live: KubeObject, { managers }: DeletionPolicy): boolean {
  return (
    !!hookOf(live) ||
    isCreatorAmong(
      live,
      entriesOf(live).filter(({ manager }) => managers.includes(manager)),
    )
  );
}

/** Why the object that holds a hook's name may not be deleted. */
export function hookClaim({ id }: Target, live: KubeObject, guard: DeletionPolicy): string | undefined {
  return isHookOrOurs(live, guard)
    ? (whyNotDeletable(live, true, guard) ?? whyProtected(id, guard, live))
    : 'it is not a hook';
}

/** Whether an earlier run's object goes first. A Job or a Pod could not run again otherwise. */
export function isReplaced(target: Target, live: KubeObject, guard: DeletionPolicy): boolean {
  const wanted = runsToAnEnd(target.id) || target.rules.hook?.deletePolicies.includes('before-hook-creation');
  return wanted === true && !hookClaim(target, live, guard);
}

async function previewHook(ofSet: PlanContext, target: Target): Promise<PlannedObject> {
  const seen = await read(ofSet.cluster, target.address);
  const live = objectIfFound(seen);
  const context = await contextForHook(ofSet, live);
  if (
    live &&
    (!isHookOrOurs(live, context.deletionPolicy) ||
      (runsToAnEnd(target.id) && !isReplaced(target, live, context.deletionPolicy)))
  ) {
    const claim = hookClaim(target, live, context.deletionPolicy);
    return failedObject(target, `An object of this hook's name exists and may not be deleted, as ${claim}.`, {}, live);
  }
  if (!live || !isReplaced(target, live, context.deletionPolicy))
    return preview(context, target, Promise.resolve(seen));
  const veto = await findHookOwnerVeto(context, live);
  if (veto && runsToAnEnd(target.id))
    return failedObject(target, `The object of its earlier run may not be deleted, as ${veto}.`, {}, live);
  if (veto) {
    const planned = await preview(context, target, Promise.resolve(seen));
    const notes = [`It is updated in place, as ${veto}.`, ...planned.plan.notes];
    return { ...planned, plan: { ...planned.plan, notes } };
  }
  const fault = await dryRunAsNew(context, target, live);
  const deferral = fault && (await findDeferral(context, target, fault));
  if (fault && !deferral) return failedObject(target, explainRefusal(fault, target.id), {}, live);
  const note = deferral?.note ?? "It replaces an earlier run's object.";
  const planned = plannedCreation(target, { checked: deferral ? 'none' : 'partial', notes: [note] }, deferral);
  // The review binds the whole new object. The report shows only how it differs from the old one.
  const last = ['ConfigMap', 'Secret'].includes(typeOf(target.id)) ? live : undefined;
  return { ...planned, plan: { ...planned.plan, last }, live };
}

/** A lasting hook that does not run: whether its object exists, and the write that puts it back if it has drifted. */
async function checkLastingHook(
  context: PlanContext,
  target: Target,
  written: string | undefined,
): Promise<{ exists: boolean; restore?: PlannedObject }> {
  const seen = await context.seen(target);
  const exists = seen.state === 'found';
  // Where the manifest has changed since, the object is right to differ until the hook runs again.
  const isComparable = exists ? written === target.digest && !target.random?.length : written !== undefined;
  if (!isComparable) return { exists };
  const planned = await preview(context, target, isFailedRead(seen) ? undefined : Promise.resolve(seen));
  if (planned.plan.action === 'unchanged') return { exists };
  const notes = ["It is a hook's object, and is put back without running the other hooks.", ...planned.plan.notes];
  return { exists, restore: { ...planned, plan: { ...planned.plan, notes, cause: 'drift' } } };
}

const eventsOf = (target: Target): readonly string[] => target.rules.hook?.events ?? [];

/** The events for which each hook runs: when the set or the hook has changed, or an earlier run left it undone. */
function dueEvents(
  targets: readonly Target[],
  { recorded, upgrade, changed, chartsChanged }: HookHistory,
): (target: Target) => string[] {
  const other = upgrade ? '-install' : '-upgrade';
  const ownDue = (target: Target): string[] => {
    const current = eventsOf(target).filter((event) => phaseOf(event) && !event.endsWith(other));
    const owed = recorded[target.key] === OWED;
    if (owed && current.length === 0) return eventsOf(target).filter((event) => event.endsWith('-install'));
    return changed || (recorded[target.key] !== target.digest && (owed || chartsChanged || !target.random?.length))
      ? current
      : [];
  };
  // A Job cannot run without the ServiceAccount and the ConfigMap that are hooks of the same event.
  const happening = new Set(targets.flatMap(ownDue));
  return (target) =>
    runsToAnEnd(target.id) ? ownDue(target) : eventsOf(target).filter((event) => happening.has(event));
}

/**
 * An object that a chart also has as a pre-hook is needed by the other pre-hooks, as a ServiceAccount is. So it is
 * written among them, in that hook's turn.
 */
export function withEarlyObjects(
  hooks: Hooks,
  objects: readonly PlannedObject[],
  hookCopies: ReadonlyMap<string, Hook>,
): Hooks {
  const early = objects.flatMap((planned) => {
    const hook = hookCopies.get(planned.target.key);
    const isEarly = planned.write && !isFoundation(planned.target.id) && hook?.events.map(phaseOf).includes('pre');
    return isEarly ? [{ ...planned, hook }] : [];
  });
  const { running = [], restored = [] } = Object.groupBy(hooks.pre, ({ target }) =>
    hooks.due.includes(target.key) ? 'running' : 'restored',
  );
  if (early.length === 0 || running.length === 0) return hooks;
  const all = [...early, ...running.map((planned) => ({ ...planned, hook: planned.target.rules.hook }))];
  return { ...hooks, pre: [...restored, ...inHookOrder(all)] };
}

/** Which hooks run, and when. The objects that they left are checked in any case. */
export async function planHooks(
  context: PlanContext,
  targets: readonly Target[],
  history: HookHistory,
): Promise<Hooks> {
  const { includesDueWork } = context.options;
  const due = includesDueWork ? dueEvents(targets, history) : (): string[] => [];
  const ordered = inHookOrder(targets.map((target) => ({ target, hook: target.rules.hook }))).map(
    ({ target }) => target,
  );
  const { running = [], idle = [] } = Object.groupBy(ordered, (target) =>
    due(target).length > 0 && context.targets.has(target.key) ? 'running' : 'idle',
  );
  const lasting = idle.filter((target) => isLasting(target) && context.targets.has(target.key));

  const [items, checks] = await Promise.all([
    Promise.all(
      running.map(async (target): Promise<PlannedObject> => {
        const planned = await previewHook(context, target);
        if (planned.plan.action === 'error') return planned;
        const notes = [`Runs as a ${due(target).join(' and ')} hook.`, ...planned.plan.notes];
        const needsReview = findEmptiedKeys(planned.live, planned.write?.body ?? target.body);
        return {
          ...planned,
          plan: planOf(target, { ...planned.plan, action: 'hook', notes, needsReview, cause: undefined }),
        };
      }),
    ),
    Promise.all(lasting.map((target) => checkLastingHook(context, target, history.objects[target.key]))),
  ]);
  const restored = checks.flatMap(({ restore }) => restore ?? []);
  const during = (phase: HookPhase): PlannedObject[] =>
    items.filter(({ target }) => due(target).map(phaseOf).includes(phase));
  const skipped = includesDueWork ? idle.filter((target) => history.changed || !eventsOf(target).some(phaseOf)) : [];
  const named = skipped.map((target) => `${nameOf(target.id)} (${eventsOf(target).join(', ')})`).join(', ');
  return {
    all: [...restored, ...items],
    due: targets.filter((target) => due(target).length > 0).map(({ key }) => key),
    existing: lasting.filter((_, index) => checks[index]?.exists).map(({ key }) => key),
    pre: [...restored, ...during('pre')],
    sync: during('sync'),
    post: during('post'),
    notes: named ? [`These hooks do not run in this ${history.upgrade ? 'upgrade' : 'install'}: ${named}.`] : [],
  };
}
