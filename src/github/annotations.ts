import memoize from 'memoize';
import type { RunReport, SetReport } from '../mask/mask.ts';
import { keyOf, nameOf, type Source } from '../model/object.ts';
import { printPath } from '../model/path.ts';
import type { ObjectPlan } from '../model/plan.ts';
import { describeSuspension } from '../model/status.ts';
import { plainLine } from '../report/text.ts';
import { reportsIn } from '../report/totals.ts';

export interface Annotation {
  readonly level: 'error' | 'warning';
  readonly message: string;
  readonly file?: string;
  readonly startLine?: number;
}

/**
 * GitHub shows ten of each level for a step, and cuts each at 4,096 characters. One warning is saved for a failed
 * comment.
 */
const MAX_COUNT = { error: 10, warning: 9 } as const;
const MAX_LENGTH = 4000;

function annotation(level: Annotation['level'], message: string, source?: Source): Annotation {
  // A published chart's files are not in the repository.
  if (source?.isPublished) return { level, message: `${source.file}:${source.line}: ${message}` };
  return { level, message, file: source?.file, startLine: source?.line };
}

function conflictAnnotation({ id, conflicts, forced, source }: ObjectPlan): Annotation {
  const heading = forced
    ? `${nameOf(id)} takes over fields that other managers own:`
    : `${nameOf(id)} conflicts with other managers. Drop these fields, or take them with force-conflicts:`;
  const lines = conflicts.map(({ path, manager }) => `${printPath(path)} (${manager})`);
  return annotation(forced ? 'warning' : 'error', [heading, ...lines].join('\n'), source);
}

function statusAnnotations({ status, suspension }: SetReport): Annotation[] {
  const bad = status?.objects.filter(({ health }) => health === 'unhealthy' || health === 'unknown') ?? [];
  return [
    ...(suspension ? [annotation('warning', `The set is ${describeSuspension(suspension)}`)] : []),
    ...(status?.deployed === false ? [annotation('error', 'The set is not deployed.')] : []),
    ...bad.map(({ id, message }) => annotation('error', `${nameOf(id)}: ${message}`)),
  ];
}

function annotationsOfSet(report: SetReport, run: RunReport): Annotation[] {
  const { command, subject, objects, faults, warnings, outcome, hasChanges } = report;
  const sources = memoize(() => new Map(objects.map(({ id, source }) => [keyOf(id), source])));
  const failedObjects =
    outcome?.objects.filter(({ state }) => ['failed', 'unhealthy', 'not-undone'].includes(state)) ?? [];
  // A render with errors lacks objects, so its changes prove no drift.
  const drifted = command === 'drift' && hasChanges && faults.length === 0;
  // A run that had only to step aside, such as a late close, has no error.
  const reasons = outcome?.status === 'skipped' && !run.failed ? [] : (outcome?.reasons ?? []);
  return [
    ...statusAnnotations(report),
    ...faults.map(({ message, source }) => annotation('error', message, source)),
    ...reasons.map((reason) => annotation('error', reason)),
    ...(drifted ? [annotation('error', `The cluster differs from the manifests of ${subject.name}.`)] : []),
    ...objects.flatMap(({ id, error, source }) =>
      error ? [annotation('error', `${nameOf(id)}: ${error}`, source)] : [],
    ),
    ...failedObjects.map(({ id, state, message }) =>
      annotation('error', `${nameOf(id)}: ${message ?? state}`, sources().get(keyOf(id))),
    ),
    ...warnings.map((warning) => annotation('warning', warning)),
    ...objects.filter(({ conflicts }) => conflicts.length > 0).map(conflictAnnotation),
  ];
}

const MOST_NAMES = 5;

/** Each names its sets, and what many sets share is said once. A skipped set is only an effect, so it comes last. */
function annotationsOfFile(run: RunReport): Annotation[] {
  const isSkipped = ({ outcome }: SetReport): number => Number(outcome?.status === 'skipped');
  const found = reportsIn(run)
    .toSorted((a, b) => isSkipped(a) - isSkipped(b))
    .flatMap((report) => annotationsOfSet(report, run).map((annotation) => ({ annotation, report })));
  return [...Map.groupBy(found, ({ annotation }) => JSON.stringify(annotation)).values()].flatMap((same) => {
    const [first] = same;
    if (!first) return [];
    if (first.report === run.overall) return [first.annotation];
    const names = [...new Set(same.map(({ report }) => report.subject.name))];
    const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '';
    const message = `[${names.slice(0, MOST_NAMES).join(', ')}${more}] ${first.annotation.message}`;
    return [{ ...first.annotation, message }];
  });
}

function truncate(found: Annotation): Annotation {
  const text = found.message.split('\n').map(plainLine).join('\n');
  return { ...found, message: text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH).toWellFormed()}…` : text };
}

/** Errors and conflicts on their file and line, within GitHub's limits. */
export function annotationsOf(run: RunReport): Annotation[] {
  const findings = run.overall ? annotationsOfFile(run) : run.sets.flatMap((report) => annotationsOfSet(report, run));
  return (['error', 'warning'] as const).flatMap((level) => {
    const all = findings.filter((found) => found.level === level);
    if (all.length <= MAX_COUNT[level]) return all.map(truncate);
    const shown = all.slice(0, MAX_COUNT[level] - 1).map(truncate);
    return [...shown, annotation(level, `${all.length - shown.length} more are in the log and the job summary.`)];
  });
}
