import { diffArrays } from 'diff';
import memoize from 'memoize';
import type { ObjectReport } from '../../mask/mask.ts';
import { isList, type Json } from '../../model/json.ts';
import type { FieldChange } from '../../model/plan.ts';
import { canonicalJson, combinedToken, stableKeyOf, tokenOf } from '../../report/review/changes.ts';
import { withoutCommits } from '../../report/review/without-commits.ts';

/*
 * Git merges two edits of one file if they are in different places. The result is then a value that neither pull request
 * showed. So a review also records the edits of a text, and of a list that the server replaces whole.
 */

/** A field that differs in more lines than this is bound by its whole value alone. */
const MOST_CHANGED_LINES = 200;
/** An edit that adds more lines than this is not recognised once another apply has made it. */
const MOST_RESULT_LINES = 20;

interface Edit {
  /** The first line that is replaced, and the one after the last. */
  readonly start: number;
  end: number;
  readonly added: string[];
}

/** The two ends count as lines, so that an edit at an end stays there. */
function linesOf(value: Json | undefined): string[] | undefined {
  const lines = typeof value === 'string' && value.includes('\n') ? value.split('\n') : value;
  return isList(lines) ? [`start of ${typeof value}`, ...lines.map(canonicalJson), 'end'] : undefined;
}

function editsBetween(before: string[], after: string[]): Edit[] {
  const edits: Edit[] = [];
  let line = 0;
  for (const { added, removed, value } of diffArrays(before, after, { maxEditLength: MOST_CHANGED_LINES }) ?? []) {
    const start = line;
    if (!added) line += value.length;
    if (!added && !removed) continue;
    const last = edits.at(-1);
    const edit = last?.end === start ? last : { start, end: start, added: [] };
    if (edit !== last) edits.push(edit);
    edit.end = line;
    if (added) edit.added.push(...value);
  }
  return edits;
}

function placesOf(block: readonly string[], lines: readonly string[]): number[] {
  const [first = ''] = block;
  const places: number[] = [];
  for (let at = lines.indexOf(first); at >= 0; at = lines.indexOf(first, at + 1)) {
    if (block.every((line, offset) => line === lines[at + offset])) places.push(at);
  }
  return places;
}

/** An edit is placed by the line on each side of it. Where the same lines occur more than once, their number counts too. */
function describeEdit(before: readonly string[], { start, end, added }: Edit): Json {
  const block = before.slice(start - 1, end + 1);
  const places = placesOf(block, before);
  return [block, added, places.indexOf(start - 1), places.length];
}

/** The SHAs that are left out of an edit's text. */
export interface EditCommits {
  /** Of the runs that plan and apply it. */
  readonly commits: readonly string[];
  /** Those that were deployed. They are left out only of the old lines. */
  readonly deployed?: readonly string[];
}

interface LineDiff {
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly edits: readonly Edit[];
}

const NO_EDITS: LineDiff = { before: [], after: [], edits: [] };

const lineDiffOf = memoize(
  (field: FieldChange): LineDiff => {
    if (field.random || field.reordered) return NO_EDITS;
    const before = linesOf(field.before);
    const after = before && linesOf(field.after);
    if (!after || before[0] !== after[0]) return NO_EDITS;
    const edits = editsBetween(before, after);
    return edits.length > 0 ? { before, after, edits } : NO_EDITS;
  },
  { cache: new WeakMap() },
);

function linesWithoutCommits(lines: readonly string[], commits: readonly string[]): string[] {
  return lines.map((line) => withoutCommits(line, commits));
}

/** A text for each place in which a field changes. Empty for a field that has no lines. */
export function lineEditsOf(
  object: ObjectReport,
  field: FieldChange,
  { commits, deployed = [] }: EditCommits,
): string[] {
  const diff = lineDiffOf(field);
  const before = linesWithoutCommits(diff.before, [...deployed, ...commits]);
  return diff.edits.map((edit) => {
    const added = linesWithoutCommits(edit.added, commits);
    const text = canonicalJson([stableKeyOf(object), 'edit', field.path, describeEdit(before, { ...edit, added })]);
    return withoutCommits(text, commits);
  });
}

/** Stands for all the edits that one plan showed of a field, so that an apply cannot make only some of them. */
export function allEditsToken(edits: readonly string[]): string {
  return combinedToken(['all edits', ...edits]);
}

/**
 * A plan may show an edit that an earlier merge, not yet applied, then makes. So a review also records what each edit
 * leaves: its new lines, between the same two.
 */
function resultOf(place: string, block: readonly string[]): string {
  return `${place}${block.join('\n')}`;
}

function resultPlaceOf(object: ObjectReport, { path }: FieldChange, commits: readonly string[]): string {
  return withoutCommits(canonicalJson([stableKeyOf(object), 'result', path]), commits);
}

function allResultsToken(results: readonly string[]): string {
  return combinedToken(['all results', ...results]);
}

/** The tokens of what a field's edits leave. With one edit, an apply makes all or nothing, so none are needed. */
export function resultTokensOf(object: ObjectReport, field: FieldChange, commits: readonly string[]): string[] {
  const diff = lineDiffOf(field);
  if (diff.edits.length < 2 || diff.edits.some(({ added }) => added.length > MOST_RESULT_LINES)) return [];
  const place = resultPlaceOf(object, field, commits);
  const after = linesWithoutCommits(diff.after, commits);
  const blocks = new Map<string, string[]>();
  let shift = 0;
  for (const { start, end, added } of diff.edits) {
    const block = after.slice(start + shift - 1, start + shift + added.length + 1);
    blocks.set(resultOf(place, block), block);
    shift += added.length - (end - start);
  }
  const occurrences = [...blocks].flatMap(([result, block]) => placesOf(block, after).map(() => result));
  return [...blocks.keys().map(tokenOf), allResultsToken(occurrences)];
}

/** Whether a field's new value holds the result of every edit that a review showed of it. */
export function holdsAllResults(
  object: ObjectReport,
  field: FieldChange,
  commits: readonly string[],
  tokens: ReadonlySet<string>,
): boolean {
  const place = resultPlaceOf(object, field, commits);
  const after = linesWithoutCommits(lineDiffOf(field).after, commits);
  const results: string[] = [];
  for (const start of after.keys()) {
    const last = Math.min(start + MOST_RESULT_LINES + 2, after.length);
    for (let end = start + 2; end <= last; end++) {
      const result = resultOf(place, after.slice(start, end));
      if (tokens.has(tokenOf(result))) results.push(result);
    }
  }
  return tokens.has(allResultsToken(results));
}
