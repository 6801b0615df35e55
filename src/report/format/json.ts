import { leadOf, type ObjectReport, type RunReport, type SetReport } from '../../mask/mask.ts';
import { printPath } from '../../model/path.ts';
import { makesNoPlan } from '../../model/status.ts';
import { planChecksum, planTokens } from '../review/plan-record.ts';
import { reportsIn, statusOfRun, statusOfSet, urlsIn, warningsIn, withSetName } from '../totals.ts';

/* The content of `plan-file`. Keys are listed one by one, because users' scripts depend on them. */

type Entry = Record<string, unknown>;

/** What `reviewed-plan` holds an apply to. */
function reviewIn(run: RunReport): Entry {
  const { namespace, cluster } = leadOf(run).subject;
  return { namespace, server: cluster?.id, uid: cluster?.uid, tokens: run.sets.map(planTokens).join('') };
}

/** What `status` has found, apart from the health of the objects. */
function deployedEntry({ status }: SetReport): Entry | undefined {
  if (!status || (!status.deployed && status.applies.length === 0)) return undefined;
  const { commit, dirty, chart, locked, applies } = status;
  return { commit, dirty, chart, locked, applies };
}

function healthEntries({ status, subject }: SetReport): Entry[] {
  return (status?.objects ?? []).map(({ id, health, message }) => ({
    set: subject.name,
    ...id,
    namespace: id.namespace || undefined,
    health,
    message,
  }));
}

function setEntry(report: SetReport): Entry {
  const { name, hasLeftFile } = report.subject;
  const destroy = hasLeftFile ? 'removed' : report.subject.destroy;
  const { namespace, chart, suspension, urls } = report;
  const deployed = deployedEntry(report);
  return { name, namespace, status: statusOfSet(report), chart, destroy, suspension, urls, deployed };
}

function objectEntry(object: ObjectReport, set: string): Entry {
  const { id, apiVersion, action, checked, source, fields, conflicts, notes, error, needsReview, movesTo } = object;
  return {
    set,
    apiVersion,
    kind: id.kind,
    namespace: id.namespace || undefined,
    name: id.name,
    action,
    checked,
    source,
    fields: fields.map(({ path, op, before, after }) => ({ path: printPath(path), op, before, after })),
    conflicts: conflicts.map(({ path, manager }) => ({ path: printPath(path), manager })),
    notes,
    error,
    needsReview,
    movesTo,
  };
}

/** Only a run from a file has to say which set something is about. */
function setNameOf({ overall }: RunReport, report: SetReport): string | undefined {
  return overall && report !== overall ? report.subject.name : undefined;
}

function sentencesIn(run: RunReport, pick: (report: SetReport) => readonly string[] | undefined): string[] {
  return reportsIn(run).flatMap((report) => (pick(report) ?? []).map((text) => withSetName(run, report, text)));
}

function outcomeEntry(run: RunReport): Entry | undefined {
  const whole = leadOf(run).outcome;
  if (!whole) return undefined;
  const outcomes = reportsIn(run).flatMap(({ outcome }) => outcome ?? []);
  const reverted = outcomes.flatMap((outcome) => outcome.reverted ?? []);
  return {
    ...whole,
    reasons: sentencesIn(run, ({ outcome }) => outcome?.reasons),
    objects: run.sets.flatMap((report) =>
      (report.outcome?.objects ?? []).map(({ id, ...rest }) => ({
        set: setNameOf(run, report),
        ...id,
        namespace: id.namespace || undefined,
        ...rest,
      })),
    ),
    unreviewed: sentencesIn(run, ({ outcome }) => outcome?.unreviewed),
    reverted: reverted.length > 0 ? reverted : whole.reverted,
    undoneRollback: outcomes.find(({ undoneRollback }) => undoneRollback)?.undoneRollback,
  };
}

function fileEntry(run: RunReport): Entry & { readonly objects: readonly Entry[] } {
  const lead = leadOf(run);
  const { command, subject, suspension } = lead;
  return {
    version: 1,
    name: subject.name,
    environment: subject.environment,
    command,
    destroy: subject.destroy,
    status: makesNoPlan(command) ? statusOfRun(run) : undefined,
    suspension,
    deployed: deployedEntry(lead),
    health: command === 'status' ? run.sets.flatMap(healthEntries) : undefined,
    urls: urlsIn(run),
    sets: run.overall && run.sets.map(setEntry),
    objects: run.sets.flatMap(({ objects, subject }) => objects.map((object) => objectEntry(object, subject.name))),
    errors: reportsIn(run).flatMap((report) =>
      report.faults.map((fault) => ({ set: setNameOf(run, report), ...fault })),
    ),
    notes: sentencesIn(run, ({ notes }) => notes),
    warnings: warningsIn(run),
    outcome: outcomeEntry(run),
  };
}

/** The file's text in pieces. Each object is serialised once, for both the text and the checksum. */
export function planFilePieces(run: RunReport): string[] {
  const file = fileEntry(run);
  const texts = file.objects.map((object) => JSON.stringify(object));
  if (leadOf(run).command === 'plan' && !run.failed) {
    file.review = reviewIn(run);
    file.checksum = planChecksum(file, texts);
  }
  const members = Object.entries(file).filter(([, value]) => value !== undefined);
  const pieces = members.flatMap(([key, value], index) => {
    const name = `${index === 0 ? '{' : ','}"${key}":`;
    if (key !== 'objects') return [name, JSON.stringify(value)];
    return [name, '[', ...texts.flatMap((text, at) => (at === 0 ? text : [',', text])), ']'];
  });
  return [...pieces, '}\n'];
}

export function planFile(run: RunReport): string {
  return planFilePieces(run).join('');
}
