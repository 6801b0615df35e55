import type { Identity } from './object.ts';
import { isChange, type MaskSources, type Plan } from './plan.ts';
import type { Command, SetSettings } from './settings.ts';
import type { SetStatus, Suspension } from './status.ts';

/** Where an apply left one object. */
export interface ObjectOutcome {
  readonly id: Identity;
  /**
   * `applied`: as planned (written, deleted, released or, for a hook, run). `skipped`: never reached, so as before.
   * `failed`: its write, hook or deletion failed. `unhealthy`: written now or earlier, and not healthy.
   * `rolled-back`: as before the run. `not-undone`: the rollback left it differing from before.
   */
  readonly state: 'applied' | 'skipped' | 'failed' | 'unhealthy' | 'rolled-back' | 'not-undone';
  /** `not-checked`: waited for, but its kind gives no signal. Absent where nothing waited. */
  readonly health?: 'healthy' | 'not-checked';
  /** This run's write or deletion of it stands, or may. */
  readonly written?: boolean;
  /** What went wrong, or what could not be undone. */
  readonly message?: string;
}

export interface Outcome {
  /**
   * `refused`: nothing was written. `rolled-back`: it failed and every write was undone.
   * `failed` and `cancelled`: `objects` says what stands. `skipped`: nothing was written, because of another set.
   */
  readonly status: 'applied' | 'refused' | 'skipped' | 'rolled-back' | 'failed' | 'cancelled';
  /** Whole sentences that say why, for any status but `applied`. */
  readonly reasons: readonly string[];
  /** Each object that the plan would change, and each that was waited for. */
  readonly objects: readonly ObjectOutcome[];
  /** What this apply does that no reviewed plan showed, one sentence each. */
  readonly unreviewed: readonly string[];
  /** The masked names of the objects in which it undoes a change in the cluster that no comment showed. */
  readonly reverted?: readonly string[];
  /** The commit that a person went back to, if the changes in `reverted` undo that. */
  readonly undoneRollback?: string;
  /** It was refused only after the run had created the namespace of a pull request's copy. */
  readonly createdNamespace?: true;
}

/** The namespace in the subject of a whole file, unless the step gives all sets one. */
export const ANY_NAMESPACE = '*';

/** The set and cluster that a run is about. For a run of many sets, it can also be their file. */
export interface Subject {
  readonly name: string;
  /** Absent only when no kubeconfig could be read and no input names one. */
  readonly namespace?: string;
  /** Only in the subject of a whole file. */
  readonly environment?: string;
  readonly destroy?: SetSettings['destroy'];
  /** For `status`, `suspend` and `resume`: its file no longer has it, or disables it. */
  readonly hasLeftFile?: boolean;
  /** Absent when no kubeconfig could be read. */
  readonly cluster?: {
    /** A digest of the server's URL. */
    readonly id: string;
    /** A digest of something that the cluster itself holds. Absent where that was not asked for, or not given. */
    readonly uid?: string;
    /** As the kubeconfig calls it. */
    readonly name: string;
  };
}

/** All that a command found and did, before masking. */
export interface SetResult {
  readonly command: Command;
  readonly subject: Subject;
  readonly plan: Plan & MaskSources;
  /** Present for every apply, also a refused one. */
  readonly outcome?: Outcome;
  readonly suspension?: Suspension;
  /** Only from `status`. */
  readonly status?: SetStatus;
  /** `suspend` or `resume` found that this set of a file is not deployed. */
  readonly isAbsent?: true;
  /** Of its Ingresses and HTTPRoutes. Absent where they are not known. */
  readonly urls?: readonly string[];
  /** The set is a pull request's copy, whose comment links to them. */
  readonly linksUrls?: boolean;
}

/** The result of a command that ended before it had a plan. */
export function unplanned(command: Command, subject: Subject, faults: Plan['faults']): SetResult {
  const outcome = { status: 'refused', reasons: [], objects: [], unreviewed: [] } as const;
  const plan = { objects: [], faults, notes: [], objectsRead: [] };
  return { command, subject, plan, outcome: command === 'apply' ? outcome : undefined };
}

/** All that a run found and did, before masking. */
export interface RunResult {
  /** Only for a file of many sets: what concerns the run as a whole. It has no objects. */
  readonly overall?: SetResult;
  /** In the order of the file, and then the sets that have left it. Empty if `overall` has a fault that stopped them all. */
  readonly sets: readonly SetResult[];
}

/** How an apply of many sets ended. It is `refused` or `rolled-back` only if no set's change stands. */
export function overallStatusOf(sets: readonly SetResult[], faults: Plan['faults']): Outcome['status'] {
  const statuses = new Set(sets.map(({ outcome }) => outcome?.status));
  const hasChanged = sets.some(({ outcome, plan }) => outcome?.status === 'applied' && plan.objects.some(isChange));
  if (statuses.has('cancelled')) return 'cancelled';
  if (statuses.has('failed')) return 'failed';
  if (statuses.has('rolled-back')) return hasChanged ? 'failed' : 'rolled-back';
  const isAllSkipped = statuses.has('skipped') && statuses.size === 1;
  if (statuses.has('refused') || faults.length > 0 || isAllSkipped) return hasChanged ? 'failed' : 'refused';
  return 'applied';
}
