import memoize from 'memoize';
import type { ObjectReport, SetReport } from '../../mask/mask.ts';
import { keyOf, type Source } from '../../model/object.ts';
import type { Action, FieldChange } from '../../model/plan.ts';
import { changeLines, creationLines, summaryOf } from '../diff/change.ts';
import { isUnchecked, wasDone } from '../progress.ts';
import { joined, listed, named, plural, type Text } from '../text.ts';
import { arrivingObjects, isRemnant, keptObjects, movedObjects } from '../totals.ts';
import { findRepeats } from './repeats.ts';
import { groupEntry, type Section, type SectionEntry } from './section.ts';

/* Every object that is not unchanged is in one of these sections, by what happens to it. */

/** With fewer, each object keeps a row of its own. */
const MIN_OBJECTS_FOR_ONE_REASON = 5;
/** A row fits whole or not at all, so it must stay small. */
const NAMES_IN_ROW = 30;

function withAction({ objects }: SetReport, action: Action): ObjectReport[] {
  return objects.filter((object) => object.action === action);
}

/** After an apply that did not succeed, a plain "Deletions" would read as if they were done. */
function titleOf(report: SetReport, action: Action, title: string): string {
  const objects = withAction(report, action);
  const done = objects.filter((object) => wasDone(report, object));
  if (!report.outcome || done.length === objects.length) return title;
  return `${title} (${done.length > 0 ? 'done in part' : 'planned'})`;
}

function location(source: Source | undefined): Text {
  return source ? [{ code: `${source.file}:${source.line}` }] : [];
}

function tagsOf(report: SetReport, object: ObjectReport): Text[] {
  const { action, cause, restarts } = object;
  const checked = isUnchecked(report, object) ? object.checked : undefined;
  const isWritten = action !== 'delete' && action !== 'keep';
  return [
    restarts && 'restarts',
    cause === 'drift' && action !== 'update' && 'drift',
    isWritten && checked === 'partial' && 'partly checked',
    checked === 'none' && 'unchecked',
  ].map((tag) => (tag ? [{ strong: tag }] : []));
}

function row(report: SetReport, object: ObjectReport, ...details: Text[]): Text {
  return joined([named(object.id), ...details, ...tagsOf(report, object)], ' · ');
}

function diffOf({ id }: ObjectReport, fields: readonly FieldChange[]): Pick<SectionEntry, 'diff'> {
  return fields.length > 0 ? { diff: memoize(() => changeLines(id, fields)) } : {};
}

function entryWithNotes(report: SetReport, object: ObjectReport, detail: Text): SectionEntry {
  return { head: row(report, object, detail), message: object.notes.join(' '), ...diffOf(object, object.fields) };
}

function creationEntry(report: SetReport, object: ObjectReport): SectionEntry {
  const { id, fields, predecessor, cause } = object;
  if (predecessor) {
    const head = row(report, object, ['replaces ', { code: predecessor.name }], summaryOf(id, predecessor.fields));
    return { head, ...diffOf(object, predecessor.fields) };
  }
  const head = row(report, object, cause === 'drift' ? ['missing from the cluster'] : []);
  return fields.length > 0 ? { head, diff: memoize(() => creationLines(id, fields)) } : { head };
}

/** Rows for objects that differ only in their names. No name is folded, since these may be deletions. */
function entriesWithOneReason(report: SetReport, alike: readonly ObjectReport[]): SectionEntry[] {
  const rows = Map.groupBy(alike, (_, index) => Math.floor(index / NAMES_IN_ROW));
  return [...rows.values()].flatMap((members) =>
    members.slice(0, 1).map((first) => {
      const count = [{ strong: plural(members.length, 'object') }];
      const names = listed(members.map(({ id }) => id));
      return { head: joined([count, ...names, ...tagsOf(report, first)], ' · '), message: first.notes.join(' ') };
    }),
  );
}

/** For the objects that have left the render. A reason that many of one kind share is said once. */
function removalEntries(report: SetReport, objects: readonly ObjectReport[]): SectionEntry[] {
  const successors = new Map(
    withAction(report, 'create').flatMap(({ id, predecessor }) =>
      predecessor ? [[keyOf({ ...id, name: predecessor.name }), id.name]] : [],
    ),
  );
  const entryOf = (object: ObjectReport): SectionEntry => {
    const successor = successors.get(keyOf(object.id));
    return entryWithNotes(report, object, successor ? ['replaced by ', { code: successor }] : []);
  };
  const groups = Map.groupBy(objects, (object) => {
    const { id, notes, fields } = object;
    const hasOnlyReason = notes.length > 0 && fields.length === 0 && !successors.has(keyOf(id));
    return hasOnlyReason ? JSON.stringify([id.kind, notes, tagsOf(report, object)]) : object;
  });
  return [...groups.values()].flatMap((alike) =>
    alike.length < MIN_OBJECTS_FOR_ONE_REASON ? alike.map(entryOf) : entriesWithOneReason(report, alike),
  );
}

interface UpdateEntries {
  /** One for each object, without the changes that it shares with others. */
  readonly own: readonly SectionEntry[];
  readonly repeated: readonly SectionEntry[];
}

function updateEntries(report: SetReport, { isDrift }: { isDrift: boolean }): UpdateEntries {
  const objects = withAction(report, 'update').filter(({ cause }) => (cause === 'drift') === isDrift);
  const { repeats, rest } = findRepeats(objects);
  const restartsFirst = [...rest].sort(([a], [b]) => Number(b.restarts ?? false) - Number(a.restarts ?? false));
  const own = restartsFirst.map(([object, fields]) => ({
    head: row(report, object, summaryOf(object.id, fields)),
    ...diffOf(object, fields),
  }));
  const repeated = repeats.flatMap(({ members, fields }) =>
    members.slice(0, 1).map((first) => ({
      head: [{ strong: plural(members.length, 'object') }, ' · ', ...summaryOf(first.id, fields)],
      members: members.map(({ id }) => id),
      ...diffOf(first, fields),
    })),
  );
  return { own, repeated };
}

/** Cached, because two sections share it. */
const manifestUpdates = memoize((report: SetReport) => updateEntries(report, { isDrift: false }), {
  cache: new WeakMap(),
});

/** A failed create lists its whole manifest, which adds nothing to the error's file and line. */
function isWholeManifest(fields: readonly FieldChange[]): boolean {
  return fields.length > 3 && fields.every(({ op }) => op === 'add');
}

export function errorSection(report: SetReport): Section {
  const faults = report.faults.map(({ message, source }) => ({ head: location(source), message }));
  const objects = withAction(report, 'error').map((object) => ({
    head: joined([named(object.id), location(object.source)], ' in '),
    message: object.error,
    ...diffOf(object, isWholeManifest(object.fields) ? [] : object.fields),
  }));
  return { title: 'Errors', icon: '❌', layout: 'signal', causes: true, entries: [...faults, ...objects] };
}

export function deletionSection(report: SetReport): Section {
  return {
    title: titleOf(report, 'delete', 'Deletions'),
    icon: '🗑️',
    layout: 'signal',
    entries: removalEntries(report, withAction(report, 'delete')),
  };
}

export function recreationSection(report: SetReport): Section {
  return {
    title: titleOf(report, 'recreate', 'Re-creations'),
    icon: '♻️',
    layout: 'signal',
    entries: withAction(report, 'recreate').map((object) => entryWithNotes(report, object, ['deleted, then created'])),
  };
}

/** A new object that replaces a hash-named one is shown here, as an edit of it. */
export function updateSection(report: SetReport): Section {
  const { own, repeated } = manifestUpdates(report);
  const successors = withAction(report, 'create').filter(({ predecessor }) => predecessor);
  const advice = 'What three or more objects share is not in these diffs, but under Repeated changes.';
  return {
    title: titleOf(
      report,
      'update',
      report.command === 'drift' ? 'Differences from the manifests' : 'Manifest changes',
    ),
    icon: '✏️',
    layout: 'rows',
    entries: [...own, ...successors.map((object) => creationEntry(report, object))],
    advice: repeated.length > 0 ? [[advice]] : [],
  };
}

export function creationSection(report: SetReport): Section {
  const objects = withAction(report, 'create').filter(({ predecessor }) => !predecessor);
  return {
    title: titleOf(report, 'create', 'New objects'),
    icon: '➕',
    layout: 'rows',
    minor: true,
    entries: objects.map((object) => creationEntry(report, object)),
  };
}

/** A hook whose object exists is shown as an edit of it, whether it replaces that object or updates it. */
function hookEntry(report: SetReport, object: ObjectReport): SectionEntry {
  const isUpdate = object.fields.some(({ op }) => op !== 'add');
  const fields = object.predecessor?.fields ?? (isUpdate ? object.fields : undefined);
  if (!fields) return creationEntry(report, object);
  return { head: row(report, object, summaryOf(object.id, fields)), ...diffOf(object, fields) };
}

export function hookSection(report: SetReport): Section {
  return {
    title: titleOf(report, 'hook', 'Hooks'),
    icon: '🪝',
    layout: 'rows',
    minor: true,
    entries: withAction(report, 'hook').map((object) => hookEntry(report, object)),
  };
}

/** No input of a file's run reaches a set that the file no longer has, so only a destroy of its own can end it. */
function removedSetAdvice({ subject: { name, destroy }, namespace }: SetReport): Text[] {
  if (destroy !== 'removed') return [];
  return [
    [
      'To delete what is kept and end the set, run `destroy` with ',
      { code: `name: ${name}` },
      ', ',
      { code: `namespace: ${namespace}` },
      " and any `allow-delete` that is named above. This run's own `prune` and `allow-delete` do not count for a set that is removed or disabled.",
    ],
  ];
}

export function keptSection(report: SetReport): Section {
  const entries = report.subject.destroy && !isRemnant(report) ? [] : removalEntries(report, keptObjects(report));
  const advice = removedSetAdvice(report);
  return { title: 'No longer rendered, but kept', icon: '📌', layout: 'rows', entries, advice };
}

/** Whoever destroys a set expects all of it to go, so what stays is never folded. */
export function survivorSection(report: SetReport): Section {
  const entries = report.subject.destroy && !isRemnant(report) ? removalEntries(report, keptObjects(report)) : [];
  return { title: 'Kept, and not destroyed', icon: '📌', layout: 'signal', entries, advice: removedSetAdvice(report) };
}

export function moveSection(report: SetReport): Section {
  const objects = movedObjects(report);
  const bySet = Map.groupBy(objects, ({ movesTo = '' }) => movesTo);
  return {
    title: objects.every(({ hasMoved }) => hasMoved) ? 'Handed over' : 'To hand over',
    icon: '🤝',
    layout: 'rows',
    entries: [...bySet].flatMap(([set, members]) => groupEntry({ head: ['To the set ', { code: set }] }, members)),
  };
}

export function arrivalSection(report: SetReport): Section {
  const bySet = Map.groupBy(arrivingObjects(report), ({ movesFrom = '' }) => movesFrom);
  return {
    title: report.outcome?.status === 'applied' ? 'Moved here' : 'To move here',
    icon: '🤝',
    layout: 'rows',
    entries: [...bySet].flatMap(([set, members]) => groupEntry({ head: ['From the set ', { code: set }] }, members)),
  };
}

export function repeatSection(report: SetReport): Section {
  return {
    title: titleOf(report, 'update', 'Repeated changes'),
    icon: '🔁',
    layout: 'rows',
    entries: manifestUpdates(report).repeated,
  };
}

export function driftSection(report: SetReport): Section {
  const isDriftCommand = report.command === 'drift';
  const { own, repeated } = updateEntries(report, { isDrift: true });
  return {
    title: titleOf(report, 'update', isDriftCommand ? 'Changed in the cluster' : 'Drift that applying reverts'),
    icon: '↩️',
    layout: isDriftCommand ? 'rows' : 'folded',
    entries: [...own, ...repeated],
  };
}
