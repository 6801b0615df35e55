import { type Fault, type Identity, type KubeObject, LAST_APPLIED } from '../model/object.ts';
import type { Outcome, Result, Subject } from '../model/outcome.ts';
import type { FieldPattern } from '../model/pattern.ts';
import { type Action, type FieldChange, isChange, type ObjectPlan } from '../model/plan.ts';
import type { Command } from '../model/settings.ts';
import { maskChange, maskMessage, maskName } from './mask.ts';
import { rootOf } from './place.ts';
import { restartsOf } from './restart.ts';
import { harvest, type Secrets } from './secrets.ts';
import { type Predecessor, predecessorsOf } from './successor.ts';

export interface ObjectReport extends Omit<ObjectPlan, 'last'> {
  readonly predecessor?: Predecessor;
  /** The apply replaces its Pods. */
  readonly restarts?: true;
}

declare const redacted: unique symbol;

/** A result with nothing left to hide. Only `redact` makes one, and renderers accept nothing else. */
export interface Report {
  readonly [redacted]: true;
  readonly command: Command;
  readonly subject: Subject;
  readonly objects: readonly ObjectReport[];
  readonly faults: readonly Fault[];
  readonly notes: readonly string[];
  readonly outcome?: Outcome;
  /** There is a fault, an object in error, an apply that did not go through, or drift under `drift`. */
  readonly failed: boolean;
  readonly hasChanges: boolean;
  readonly counts: {
    readonly created: number;
    /** Re-creations too. */
    readonly updated: number;
    readonly deleted: number;
    readonly conflicts: number;
  };
}

function maskId(id: Identity, secrets: Secrets): Identity {
  return { ...id, name: maskName(id.name, secrets), namespace: maskName(id.namespace, secrets) };
}

function maskObject(object: ObjectReport, mask: readonly FieldPattern[], secrets: Secrets): ObjectReport {
  const { id, error, predecessor } = object;
  const root = rootOf(id, mask);
  const maskFields = (fields: readonly FieldChange[], place = root): FieldChange[] =>
    fields.filter(({ path }) => !path.includes(LAST_APPLIED)).map((field) => maskChange(field, place, secrets));
  // A pattern may name either of the two, and the diff holds values of both.
  const either = predecessor && [...root.patterns, ...rootOf({ ...id, name: predecessor.name }, mask).patterns];
  return {
    ...object,
    id: maskId(id, secrets),
    fields: maskFields(object.fields),
    conflicts: object.conflicts.map((conflict) => ({
      ...maskChange(conflict, root, secrets),
      manager: maskName(conflict.manager, secrets),
    })),
    notes: object.notes.map((note) => maskMessage(note, secrets, id)),
    ...(error !== undefined && { error: maskMessage(error, secrets, id) }),
    ...(either && {
      predecessor: {
        name: maskName(predecessor.name, secrets),
        fields: maskFields(predecessor.fields, { ...root, patterns: either }),
      },
    }),
  };
}

function maskOutcome({ status, reasons, objects, unreviewed }: Outcome, secrets: Secrets): Outcome {
  return {
    status,
    reasons: reasons.map((reason) => maskMessage(reason, secrets)),
    objects: objects.map((object) => ({
      ...object,
      id: maskId(object.id, secrets),
      ...(object.message !== undefined && { message: maskMessage(object.message, secrets, object.id) }),
    })),
    unreviewed: unreviewed.map((sentence) => maskMessage(sentence, secrets)),
  };
}

export function redact({ command, subject, plan, outcome }: Result, mask: readonly FieldPattern[]): Report {
  const secrets = harvest([...plan.witnessed, ...plan.objects.flatMap(({ last }) => last ?? [])], mask);
  const predecessors = predecessorsOf(plan.objects);
  const isGoingAhead = outcome ? outcome.status === 'applied' : command !== 'drift';
  const restarts = restartsOf(isGoingAhead ? plan.objects : [], plan.witnessed);
  const objects = plan.objects.map((object) => {
    const isBare = object.fields.length + object.conflicts.length + object.notes.length === 0;
    if (object.action === 'unchanged' && isBare && !object.last) return { ...object, id: maskId(object.id, secrets) };
    const { last: _, ...shown } = object;
    const predecessor = predecessors.get(object);
    const facts = { ...(predecessor && { predecessor }), ...(restarts.has(object) && { restarts: true as const }) };
    return maskObject({ ...shown, ...facts }, mask, secrets);
  });
  const count = (action: Action): number => objects.filter((object) => object.action === action).length;
  const hasChanges = objects.some(isChange);
  const report: Omit<Report, typeof redacted> = {
    command,
    subject,
    objects,
    faults: plan.faults.map((fault) => ({ ...fault, message: maskMessage(fault.message, secrets) })),
    notes: plan.notes.map((note) => maskMessage(note, secrets)),
    ...(outcome && { outcome: maskOutcome(outcome, secrets) }),
    failed:
      plan.faults.length > 0 ||
      count('error') > 0 ||
      (outcome !== undefined && outcome.status !== 'applied') ||
      (command === 'drift' && hasChanges),
    hasChanges,
    counts: {
      created: count('create'),
      updated: count('update') + count('recreate'),
      deleted: count('delete'),
      conflicts: objects.reduce((sum, { conflicts }) => sum + conflicts.length, 0),
    },
  };
  return report as Report;
}

/** Masks lines of progress. The values to hide are gathered when the first line comes. */
export function scrubber(witnessed: readonly KubeObject[], mask: readonly FieldPattern[]): (text: string) => string {
  let secrets: Secrets | undefined;
  return (text) => {
    secrets ??= harvest(witnessed, mask);
    return maskMessage(text, secrets);
  };
}
