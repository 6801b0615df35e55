import { hash } from 'node:crypto';
import type { ObjectReport, SetReport } from '../../mask/mask.ts';
import { get, listAt, textAt } from '../../model/json.ts';
import { isChange } from '../../model/plan.ts';
import {
  type Change,
  type ChangeFormat,
  changesOf,
  objectToken,
  objectTokenWithAnyChecksum,
  stableKeyOf,
  TOKEN_LENGTH,
  tagChangesOf,
  tokenOf,
} from '../../report/review/changes.ts';
import { withoutCommits } from '../../report/review/without-commits.ts';
import { isCommitSha } from './commit-shas.ts';
import { allEditsToken, type EditCommits, lineEditsOf, resultTokensOf } from './line-edits.ts';

/** When a plan was made. */
export interface ReviewContext {
  /** The commits of the plan's run. The merge may write its own SHA where the plan had one of these. */
  readonly commits?: readonly string[];
  /** The commit that was deployed. */
  readonly deployed?: string;
  /** The ids of the manual applies that the inventory recorded. */
  readonly manualApplies?: readonly string[];
  /** The repositories that the input `images` named, masked. The tokens leave out their tags. */
  readonly repositories?: readonly string[];
}

/** What a plan showed, as digests of the masked plan. They cannot help anyone guess a masked value. */
export interface Review extends ReviewContext {
  readonly version: 1;
  /** `set`: a token for each change, or for a whole object. `buckets`: one for each group of objects. */
  readonly form: 'set' | 'buckets';
  readonly tokens: string;
  /**
   * It also binds a takeover's live value, the stable part of a random field, and why an object needs a review.
   * A review from the first release lacks this key, and does not bind those.
   */
  readonly exact?: true;
  /** More tokens, by which a change is still known after another pull request has changed the same object. */
  readonly alternatives?: string;
}

/** The marker counts towards the size limit of its comment. */
const MOST_TOKENS = 720;
const MOST_BY_FIELD = 100;
const MOST_ALTERNATIVES = 200;

export function splitTokens(tokens = ''): string[] {
  return tokens.match(new RegExp(`.{${TOKEN_LENGTH}}`, 'g')) ?? [];
}

export function bucketOf(object: ObjectReport, { commits }: ChangeFormat, buckets: number): number {
  return hash('sha256', withoutCommits(stableKeyOf(object), commits), 'buffer').readUInt32BE() % buckets;
}

export function bucketTokens(objects: readonly ObjectReport[], format: ChangeFormat, length: number): string[] {
  const buckets = Map.groupBy(objects, (object) => bucketOf(object, format, length));
  return Array.from({ length }, (_, index) =>
    objectToken(buckets.get(index)?.flatMap((object) => changesOf(object, format)) ?? []),
  );
}

interface RecordedObject {
  readonly object: ObjectReport;
  readonly changes: readonly Change[];
  readonly isByField: boolean;
}

/** The smallest objects are recorded by field for as long as there is room, and the rest whole. */
function recordObjects(objects: readonly ObjectReport[], format: ChangeFormat, most: number): RecordedObject[] {
  let room = Math.min(MOST_BY_FIELD, most) - objects.length;
  return objects
    .map((object) => ({ object, changes: changesOf(object, format) }))
    .sort((a, b) => a.changes.length - b.changes.length)
    .map(({ object, changes }) => {
      room -= changes.length - 1;
      return { object, changes, isByField: room >= 0 };
    });
}

function alternativesOf({ object, changes, isByField }: RecordedObject, format: ChangeFormat & EditCommits): string[] {
  const tags = tagChangesOf(object, format).map(({ text }) => tokenOf(text));
  const checksums = changes.flatMap(({ anyChecksum }) => anyChecksum ?? []);
  if (!isByField) return checksums.length > 0 ? [objectTokenWithAnyChecksum(changes), ...tags] : tags;
  const edits = object.fields.flatMap((field) => {
    const texts = lineEditsOf(object, field, format);
    return texts.length > 0 ? [...texts.map(tokenOf), allEditsToken(texts)] : [];
  });
  const creation = object.action === 'create' ? [objectToken(changes)] : [];
  return [...checksums.map(tokenOf), ...edits, ...creation, ...tags];
}

/** It has `most` tokens at most. */
export function reviewOf(report: SetReport, context: ReviewContext = {}, most = MOST_TOKENS): Review {
  const format = { exact: true, commits: context.commits ?? [], repositories: context.repositories };
  const changed = report.objects.filter(isChange);
  if (changed.length > most) {
    return {
      version: 1,
      form: 'buckets',
      tokens: bucketTokens(changed, format, most).join(''),
      exact: true,
      ...context,
    };
  }

  const recorded = recordObjects(changed, format, most);
  const tokens = recorded.flatMap(({ changes, isByField }) =>
    isByField ? changes.map(({ text }) => tokenOf(text)) : objectToken(changes),
  );
  // A missing alternative can only make an apply be refused, so the list may be cut anywhere.
  const room = Math.min(MOST_ALTERNATIVES, most - tokens.length);
  const deployed = [context.deployed].filter(isCommitSha);
  const alternatives = recorded.flatMap((entry) => alternativesOf(entry, { ...format, deployed }));
  for (const { object, isByField } of recorded) {
    if (!isByField || alternatives.length >= room) continue;
    alternatives.push(...object.fields.flatMap((field) => resultTokensOf(object, field, format.commits)));
  }
  return {
    version: 1,
    form: 'set',
    tokens: tokens.sort().join(''),
    exact: true,
    alternatives: alternatives.slice(0, room).sort().join('') || undefined,
    ...context,
  };
}

function isTokenList(value: unknown): value is string {
  return typeof value === 'string' && /^[A-Za-z\d+/]*$/.test(value) && value.length % TOKEN_LENGTH === 0;
}

export function parseReview(value: unknown): Review | undefined {
  const form = get(value, 'form');
  const tokens = get(value, 'tokens');
  const alternatives = get(value, 'alternatives');
  if (get(value, 'version') !== 1 || !isTokenList(tokens)) return undefined;
  if (form !== 'set' && form !== 'buckets') return undefined;
  if (form === 'buckets' && tokens.length === 0) return undefined;
  return {
    version: 1,
    form,
    tokens,
    exact: get(value, 'exact') === true || undefined,
    alternatives: isTokenList(alternatives) ? alternatives : undefined,
    commits: listAt(value, 'commits').filter(isCommitSha),
    deployed: textAt(value, 'deployed'),
    manualApplies: listAt(value, 'manualApplies').map(String),
    repositories: listAt(value, 'repositories').map(String),
  };
}

/** Whether a plan holds every change that a review recorded. */
export function includesReview(report: SetReport, review: Review, commits: readonly string[]): boolean {
  const format = {
    exact: review.exact === true,
    commits: [...commits, ...(review.commits ?? [])],
    repositories: review.repositories,
  };
  const changed = report.objects.filter(isChange);
  const tokens = splitTokens(review.tokens);
  if (review.form === 'buckets') return bucketTokens(changed, format, tokens.length).join('') === review.tokens;
  const planned = new Set(
    changed
      .map((object) => changesOf(object, format))
      .flatMap((changes) => [objectToken(changes), ...changes.map(({ text }) => tokenOf(text))]),
  );
  return tokens.every((token) => planned.has(token));
}
