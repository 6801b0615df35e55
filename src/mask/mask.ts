import { type Fault, type Identity, LAST_APPLIED } from '../model/object.ts';
import type { Outcome, RunResult, SetResult, Subject } from '../model/outcome.ts';
import type { FieldPattern } from '../model/pattern.ts';
import { type Action, type FieldChange, isChange, type ObjectPlan, type Plan } from '../model/plan.ts';
import { restartsOf } from '../model/restart.ts';
import type { Command } from '../model/settings.ts';
import { isHealthy, type SetStatus, type Suspension } from '../model/status.ts';
import type { Predecessor } from '../model/successor.ts';
import type { ChangeSearch } from './change-search.ts';
import type { KnownValues } from './known-values.ts';
import { hasNothingToShow, type Masking, type MessageMasker, maskingOf } from './masking.ts';
import { rootPlaceOf } from './place.ts';
import { unboundNotes } from './unbound.ts';
import { maskChange, maskMessage, maskName } from './values.ts';

export interface ObjectReport extends Omit<ObjectPlan, 'last'> {
  readonly predecessor?: Predecessor;
  /** The apply replaces its Pods. */
  readonly restarts?: true;
}

declare const isMasked: unique symbol;

/** A masked result. Only this file can make one, and the formatters accept nothing else. */
export interface SetReport extends Pick<SetResult, 'suspension' | 'status' | 'isAbsent' | 'urls' | 'linksUrls'> {
  readonly [isMasked]: true;
  readonly command: Command;
  /** It identifies the comment and the plan-file, and is not masked. */
  readonly subject: Subject;
  /** The subject's, masked. */
  readonly namespace?: string;
  readonly chart?: Plan['chart'];
  readonly renamedFrom?: Plan['renamedFrom'];
  readonly leftUnhealthy?: Plan['leftUnhealthy'];
  readonly objects: readonly ObjectReport[];
  readonly faults: readonly Fault[];
  readonly notes: readonly string[];
  readonly warnings: readonly string[];
  readonly outcome?: Outcome;
  /** How many addresses are not in `urls`, because they hold a masked value. */
  readonly hiddenUrls?: number;
  /** There is a fault, an object in error, an apply that did not go through, drift under `drift`, or bad health. */
  readonly failed: boolean;
  readonly hasChanges: boolean;
  readonly counts: {
    readonly created: number;
    /** Includes re-creations. */
    readonly updated: number;
    readonly deleted: number;
    readonly conflicts: number;
  };
}

export interface RunReport {
  /** As in `RunResult`. */
  readonly overall?: SetReport;
  readonly sets: readonly SetReport[];
  readonly failed: boolean;
  /** With `ephemeral`, the uids of the pull request's namespaces by name, as the run ended. Never printed. */
  readonly liveCopies?: ReadonlyMap<string, string>;
}

function maskId(id: Identity, search: ChangeSearch): Identity {
  const name = maskName(id.name, search);
  const namespace = maskName(id.namespace, search);
  return name === id.name && namespace === id.namespace ? id : { ...id, name, namespace };
}

function maskObject(object: ObjectReport, { mask, secrets, search, maskError }: Masking): ObjectReport {
  const { id, error, needsReview, predecessor } = object;
  const root = rootPlaceOf(id, mask);
  const maskFields = (fields: readonly FieldChange[], place = root): FieldChange[] =>
    fields.filter(({ path }) => !path.includes(LAST_APPLIED)).map((field) => maskChange(field, place, search));
  // The diff holds values of the object and of its predecessor, so a line of `mask` for either one applies.
  const patternsOfBoth = predecessor && [
    ...root.patterns,
    ...rootPlaceOf({ ...id, name: predecessor.name }, mask).patterns,
  ];
  return {
    ...object,
    id: maskId(id, search),
    fields: maskFields(object.fields),
    conflicts: object.conflicts.map((conflict) => ({
      ...maskChange(conflict, root, search),
      manager: maskName(conflict.manager, search),
    })),
    notes: object.notes.map((note) => maskMessage(note, secrets, id)),
    ...(error !== undefined && { error: maskError(error, id) }),
    ...(needsReview !== undefined && { needsReview: maskMessage(needsReview, secrets) }),
    ...(patternsOfBoth && {
      predecessor: {
        name: maskName(predecessor.name, search),
        fields: maskFields(predecessor.fields, { ...root, patterns: patternsOfBoth }),
      },
    }),
  };
}

function maskOutcome(outcome: Outcome, { search, maskError }: Masking): Outcome {
  const { reasons, objects, unreviewed } = outcome;
  return {
    ...outcome,
    reasons: reasons.map((reason) => maskError(reason)),
    objects: objects.map((object) => ({
      ...object,
      id: maskId(object.id, search),
      ...(object.message !== undefined && { message: maskError(object.message, object.id) }),
    })),
    unreviewed: unreviewed.map((sentence) => maskError(sentence)),
  };
}

function maskStatus(status: SetStatus, { search, maskError }: Masking): SetStatus {
  return {
    ...status,
    objects: status.objects.map(({ id, health, message }) => ({
      id: maskId(id, search),
      health,
      message: message && maskError(message, id),
    })),
    applies: status.applies.map((apply) => ({
      ...apply,
      images: apply.images.map((image) => maskName(image, search)),
    })),
  };
}

function maskSuspension(suspension: Suspension, maskError: MessageMasker): Suspension {
  return { ...suspension, reason: maskError(suspension.reason) };
}

/** An address with a part masked would lead nowhere, so it is left out. */
function maskUrls(urls: readonly string[], secrets: KnownValues): Pick<SetReport, 'urls' | 'hiddenUrls'> {
  const shown = urls.filter((url) => secrets.findIn(url).length === 0);
  return { urls: shown, hiddenUrls: urls.length - shown.length };
}

/** The review gate calls it too, before the run has ended. */
export function maskSet(
  { command, subject, plan, outcome, suspension, status, isAbsent, urls, linksUrls }: SetResult,
  masking: Masking,
): SetReport {
  const { secrets, search, maskError, predecessors } = masking;
  const isGoingAhead = outcome ? outcome.status === 'applied' : command !== 'drift';
  const restarts = restartsOf(isGoingAhead ? plan.objects : [], plan.objectsRead);
  const objects = plan.objects.map((object) => {
    if (hasNothingToShow(object)) {
      const id = maskId(object.id, search);
      return id === object.id ? object : { ...object, id };
    }
    const { last: _, ...rest } = object;
    const predecessor = predecessors.get(object);
    const facts = { ...(predecessor && { predecessor }), ...(restarts.has(object) && { restarts: true as const }) };
    return maskObject({ ...rest, ...facts }, masking);
  });
  const count = (action: Action): number => objects.filter((object) => object.action === action).length;
  const hasChanges = objects.some(isChange);
  const report: Omit<SetReport, typeof isMasked> = {
    command,
    subject,
    namespace: subject.namespace && maskName(subject.namespace, search),
    ...(plan.chart && { chart: plan.chart }),
    renamedFrom: plan.renamedFrom,
    leftUnhealthy: plan.leftUnhealthy,
    objects,
    faults: plan.faults.map((fault) => ({ ...fault, message: maskError(fault.message) })),
    notes: [
      ...plan.notes.map((note) => maskMessage(note, secrets)),
      // No merge follows the plan of a pull request's copy.
      ...(command === 'plan' && !linksUrls ? unboundNotes(objects) : []),
    ],
    warnings: (plan.warnings ?? []).map((warning) => maskMessage(warning, secrets)),
    ...(outcome && { outcome: maskOutcome(outcome, masking) }),
    ...(suspension && { suspension: maskSuspension(suspension, maskError) }),
    ...(status && { status: maskStatus(status, masking) }),
    ...(isAbsent && { isAbsent }),
    ...(urls && { ...maskUrls(urls, secrets), linksUrls }),
    failed:
      (status !== undefined && !isHealthy(status)) ||
      plan.faults.length > 0 ||
      count('error') > 0 ||
      (outcome !== undefined && outcome.status !== 'applied' && outcome.status !== 'skipped') ||
      (command === 'drift' && hasChanges),
    hasChanges,
    counts: {
      created: count('create'),
      updated: count('update') + count('recreate'),
      deleted: count('delete'),
      conflicts: objects.reduce((sum, { conflicts }) => sum + conflicts.length, 0),
    },
  };
  return report as SetReport;
}

/** The one pass that masks a whole run. */
export function maskRun({ overall, sets }: RunResult, mask: readonly FieldPattern[]): RunReport {
  const plans = (overall ? [overall, ...sets] : sets).map(({ plan }) => plan);
  const masking = maskingOf(plans, mask);
  const reports = sets.map((result) => maskSet(result, masking));
  return runReportOf(reports, overall && maskSet(overall, masking));
}

export function runReportOf(sets: readonly SetReport[], overall?: SetReport): RunReport {
  return { overall, sets, failed: overall?.failed === true || sets.some(({ failed }) => failed) };
}

/** The report whose subject is that of the whole run: its file's, or else its one set's. */
export function leadOf({ overall, sets }: RunReport): SetReport {
  const lead = overall ?? sets[0];
  if (!lead) throw new Error('A run has a file or a set.');
  return lead;
}
