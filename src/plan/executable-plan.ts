import type { RecordBase } from '../inventory/record.ts';
import type { Health } from '../model/health/state.ts';
import type { HookPhase } from '../model/hook.ts';
import type { KubeObject } from '../model/object.ts';
import type { PlannedObject } from './object/planned-object.ts';
import type { Removal } from './prune/removal.ts';
import type { Target } from './target.ts';

/* All that the executor knows of the planner. */

export type { PlannedObject, Write } from './object/planned-object.ts';
export { keepsInventory, type Removal } from './prune/removal.ts';
export type { Target } from './target.ts';

/** Under each phase, its hooks in the order in which they run. */
export interface Hooks extends Readonly<Record<HookPhase, readonly PlannedObject[]>> {
  /** Each hook that runs or is put back, once. */
  readonly all: readonly PlannedObject[];
  /** The keys of the hooks that should run, also of those that `only` leaves for a later run. */
  readonly due: readonly string[];
  /** The keys of the hooks that do not run, and whose objects were found in the cluster. */
  readonly existing: readonly string[];
  readonly notes: readonly string[];
}

/** The questions that come up during an apply. The executor asks them, and decides nothing itself. */
export interface ApplyPolicy {
  /** Previews one object again. `written` are the keys that have been written or deleted by now. */
  replan(earlier: PlannedObject, written: ReadonlySet<string>): Promise<PlannedObject>;
  /** The keys of the set's objects that cause this refusal, and that the run changes or deletes. */
  findBlockers(message: string, namespace: string): Promise<readonly string[]>;
  healthOf(target: Target, object: KubeObject): Health;
  /** Whether the object of a hook's earlier run must go before it runs again. */
  replacesHookObject(target: Target, live: KubeObject): Promise<boolean>;
  /** Whether a hook's object goes now that the hook has passed or failed. */
  deletesHookObject(target: Target, live: KubeObject, hasPassed: boolean): Promise<boolean>;
  /** Why a rollback may not delete an object that this run created, if so. `remaining` could not be undone. */
  findReasonToKeep(target: Target, live: KubeObject, remaining: readonly Target[]): Promise<string | undefined>;
  /** The removal, by the object's new state. It can turn into a keep or a release, and never into a deletion. */
  rejudge(removal: Removal, live: KubeObject): Removal;
  /** Whether another set of the run has deleted the CRD of an object. */
  isGoneWithDefinition(removal: Removal): boolean;
  /** Whether the set that an object moves to has applied it by now. */
  isHandedOver(removal: Removal): boolean;
  /** Asks prune's guards again about `chosen`, and returns all of `removals` with the answers. */
  guard(removals: readonly Removal[], chosen: ReadonlySet<Removal>): Promise<Removal[]>;
}

/** What an apply does, and how. */
export interface ExecutablePlan {
  /** In the order of the render, without the hooks. */
  readonly objects: readonly PlannedObject[];
  readonly hooks: Hooks;
  readonly removals: readonly Removal[];
  /** The key of the set's Namespace, if that must be created before the inventory can be. */
  readonly missingHome?: string;
  /** The set's field manager, and its earlier ones. */
  readonly managers: readonly string[];
  /** The inventory is deleted too, unless an object stays that a later run could delete. */
  readonly endsSet: boolean;
  readonly record: RecordBase;
  readonly policy: ApplyPolicy;
}
