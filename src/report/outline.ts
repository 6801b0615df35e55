import memoize from 'memoize';
import { leadOf, type RunReport, type SetReport } from '../mask/mask.ts';
import { ANY_NAMESPACE } from '../model/outcome.ts';
import { makesNoPlan } from '../model/status.ts';
import { fileVerdictOf } from './file-verdict.ts';
import { mergeSections } from './sections/merge.ts';
import type { Section } from './sections/section.ts';
import { SECTIONS } from './sections/sections.ts';
import { isIdle, rowsOf, tableOf } from './set-table.ts';
import { fileStatusVerdictOf, statusRowsOf, statusTableOf, statusVerdictOf, withSuspension } from './status-verdict.ts';
import { joined, plural, type Text } from './text.ts';
import { type Verdict, verdictOf } from './verdict.ts';

/** What a report of many sets says about one of them, apart from what is dangerous. */
export interface SetDetails {
  readonly set: string;
  /** As in its row. */
  readonly changes: Text;
  readonly sections: readonly Section[];
}

/** All that a report says, in order. Markdown and the terminal only lay it out. */
export interface Outline {
  /** The set, or the file and its environment. */
  readonly subject: Text;
  readonly verdict: Verdict;
  /** The chart, the counts, the namespace and the cluster. */
  readonly facts: Text;
  readonly sections: readonly Section[];
  readonly details: readonly SetDetails[];
}

function labelled(label: string, code: string | undefined): Text {
  return code ? [`${label} `, { code }] : [];
}

/** A new version is the cause of all that follows, so it comes first. */
function chartFact({ chart }: SetReport): Text {
  if (!chart) return [];
  const { before, after } = chart;
  if (!before || before === after) return labelled('chart', after);
  return [{ strong: 'Chart' }, ' ', { code: before }, ' → ', { code: after }];
}

function hasEntries({ entries }: Section): boolean {
  return entries.length > 0;
}

function outlineOfSet(report: SetReport): Outline {
  const { name, cluster } = report.subject;
  const verdict = makesNoPlan(report.command) ? statusVerdictOf(report) : verdictOf(report);
  const facts = [
    chartFact(report),
    verdict.counts,
    labelled('namespace', report.namespace),
    labelled('cluster', cluster?.name),
  ];
  return {
    subject: [{ code: name }],
    verdict: withSuspension(verdict, [report], false),
    facts: joined(facts, ' · '),
    sections: SECTIONS.map((sectionOf) => sectionOf(report)).filter(hasEntries),
    details: [],
  };
}

function unchangedLine(count: number, hasRows: boolean): Text {
  const noun = hasRows ? 'other set' : 'set';
  return count > 0 ? [`${plural(count, `${noun} is`, `${noun}s are`)} unchanged.`] : [];
}

function outlineOfFile(overall: SetReport, sets: readonly SetReport[]): Outline {
  const { name, environment, cluster } = overall.subject;
  const { namespace } = overall;
  const hasPlan = !makesNoPlan(overall.command);
  const rows = hasPlan ? rowsOf(sets) : statusRowsOf(sets);
  const changes = new Map(rows.map((row) => [row.report, row.changes]));
  const quiet = sets.filter((report) => !changes.has(report));
  const verdict = hasPlan ? fileVerdictOf(overall, sets, [...changes.keys()]) : fileStatusVerdictOf(overall, sets);

  const ownSections = SECTIONS.map((sectionOf) => sectionOf(overall));
  const bySet = [...changes.keys(), ...quiet.filter((report) => !isIdle(report))].map((report) => ({
    set: report.subject.name,
    changes: changes.get(report) ?? ['unchanged'],
    sections: SECTIONS.map((sectionOf) => sectionOf(report)),
  }));
  const merged = ownSections.flatMap((own, index) => {
    const signals = bySet.flatMap(({ set, sections }) => {
      const section = sections[index];
      return section?.layout === 'signal' ? [{ set, section }] : [];
    });
    return mergeSections([{ section: own }, ...signals].filter(({ section }) => hasEntries(section)));
  });
  const details = bySet.map(({ sections, ...rest }) => ({
    ...rest,
    sections: sections.filter((section) => section.layout !== 'signal' && hasEntries(section)),
  }));

  // A fault of the whole run may have stopped a set before it was planned.
  const unchanged = quiet.filter(({ objects }) => objects.length > 0 || overall.faults.length === 0);
  const table = hasPlan
    ? { ...tableOf(rows), caption: unchangedLine(unchanged.length, rows.length > 0) }
    : statusTableOf(rows);
  const facts = [
    verdict.counts,
    labelled('namespace', namespace === ANY_NAMESPACE ? undefined : namespace),
    labelled('cluster', cluster?.name),
  ];
  return {
    subject: [{ code: name }, ...labelled(' in', environment)],
    verdict: withSuspension(verdict, sets, true),
    facts: joined(facts, ' · '),
    sections: rows.length + unchanged.length > 0 ? [table, ...merged] : merged,
    details: details.filter(({ sections }) => sections.length > 0),
  };
}

function buildOutline(run: RunReport): Outline {
  const { overall, sets } = run;
  if (!overall) return outlineOfSet(leadOf(run));
  // What `render` prints is no change to a cluster, so only its failures are reported.
  return outlineOfFile(overall, overall.command === 'render' ? sets.filter(({ failed }) => failed) : sets);
}

/** Cached, because the log, the summary and the comment all need it. */
export const outlineOf: (run: RunReport) => Outline = memoize(buildOutline, { cache: new WeakMap() });
