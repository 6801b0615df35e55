import { aftermathSections } from './aftermath.ts';
import { EXPLAINED, objectSections } from './objects.ts';
import type { ObjectReport, Report } from './redact.ts';
import type { Entry, Section } from './section.ts';
import { takeoverSection } from './takeover.ts';
import { joined, type Text } from './text.ts';
import { isInDoubt, type Verdict, verdictOf } from './verdict.ts';

/** All that a report says, in order. Markdown and the terminal only lay it out. */
export interface Outline {
  readonly set: string;
  readonly verdict: Verdict;
  /** The counts, and where the set lives. */
  readonly facts: Text;
  readonly sections: readonly Section[];
}

function roster(entry: Entry, objects: readonly ObjectReport[]): Entry[] {
  return objects.length > 0 ? [{ ...entry, members: objects.map(({ id }) => id) }] : [];
}

const DOUBTS = { none: 'Not checked', partial: 'Partly checked' };

/** What a reviewer should know that is no change of a field. A note that many objects share is said once. */
function noteSection({ objects, notes, outcome }: Report): Section {
  const noted = objects
    .filter(({ action }) => !EXPLAINED.includes(action))
    .flatMap((object) => object.notes.map((note) => ({ object, note })));
  const byNote = new Map(
    [...Map.groupBy(noted, ({ note }) => note)].map(([note, all]) => [note, all.map(({ object }) => object)]),
  );
  const doubts = (outcome?.status === 'applied' ? [] : Object.entries(DOUBTS)).flatMap(([checked, label]) => {
    const members = objects.filter((object) => isInDoubt(object) && object.checked === checked);
    // A note that is about just these objects joins their list, and needs none of its own.
    const isTheirs = (all: ObjectReport[]): boolean =>
      all.length === members.length && all.every((object, at) => object === members[at]);
    const theirs = [...byNote].flatMap(([note, all]) => (isTheirs(all) && byNote.delete(note) ? note : []));
    return roster({ head: [{ strong: label }], message: theirs.join(' ') }, members);
  });
  const entries = [
    ...roster(
      { head: [{ strong: 'Pods restart' }] },
      objects.filter((object) => object.restarts),
    ),
    ...doubts,
    ...notes.map((message) => ({ head: [], message })),
    ...[...byNote].flatMap(([message, members]) => roster({ head: [], message }, members)),
  ];
  return { title: 'Notes', icon: '💡', layout: 'rows', entries };
}

function build(report: Report): Outline {
  const { subject, outcome } = report;
  const verdict = verdictOf(report);
  const { errors, deletions, recreations, updates, creations, hooks, kept, drift, repeated } = objectSections(report);
  const reasons = outcome?.reasons.map((message) => ({ head: [], message })) ?? [];
  // After an apply that did not go through, a bare "Deletions" would read as done.
  const planned = (section: Section): Section =>
    outcome && outcome.status !== 'applied' ? { ...section, title: `${section.title} (planned)` } : section;
  const sections: Section[] = [
    { title: '', icon: '', layout: 'signal', entries: reasons },
    errors,
    ...(outcome ? aftermathSections(outcome) : []),
    ...[deletions, recreations].map(planned),
    takeoverSection(report),
    noteSection(report),
    ...[updates, creations, hooks, kept, repeated, drift].map(planned),
  ];
  const place = (label: string, code: string | undefined): Text => (code ? [`${label} `, { code }] : []);
  return {
    set: subject.name,
    verdict,
    facts: joined(
      [verdict.counts, place('namespace', subject.namespace), place('cluster', subject.cluster?.name)],
      ' · ',
    ),
    sections: sections.filter(({ entries }) => entries.length > 0),
  };
}

const outlines = new WeakMap<Report, Outline>();

/** The log, the summary and the comment all ask, so the work is done once. */
export function outlineOf(report: Report): Outline {
  const outline = outlines.get(report) ?? build(report);
  outlines.set(report, outline);
  return outline;
}
