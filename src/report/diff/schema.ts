import { equal, get, isList, isMap, type Json, type JsonList, keysOf } from '../../model/json.ts';
import { printPath } from '../../model/path.ts';
import { clip } from '../text.ts';

/** How one field of a custom resource differs between two schemas. */
export interface SchemaChange {
  /** Each step is already in its printed form. */
  readonly path: readonly string[];
  readonly verb: 'removed' | 'tightened' | 'added' | 'changed' | 'reworded';
  readonly detail?: string;
}

const PROSE = new Set(['description', 'title', 'example', 'externalDocs']);
const RULES = 'x-kubernetes-validations';
const WIDTH = 100;
const NESTED = new Map([
  ['items', '[]'],
  ['additionalProperties', '.*'],
]);

function brief(value: Json | undefined): string {
  return value === undefined ? 'none' : clip(JSON.stringify(value), WIDTH);
}

/** Like `brief`. If a long value starts as `other` does, that start is cut, so that the difference shows. */
function briefBeside(value: Json | undefined, other: Json | undefined): string {
  const text = JSON.stringify(value) ?? '';
  const otherText = JSON.stringify(other) ?? '';
  let shared = 0;
  while (shared < text.length && text[shared] === otherText[shared]) shared++;
  const isHidden = shared > WIDTH / 2 && Math.max(text.length, otherText.length) > WIDTH;
  return isHidden ? clip(`…${text.slice(shared - WIDTH / 4)}`.toWellFormed(), WIDTH) : brief(value);
}

function without(list: Json | undefined, others: Json | undefined): JsonList {
  const known = new Set(isList(others) ? others.map((element) => JSON.stringify(element)) : []);
  return isList(list) ? list.filter((element) => !known.has(JSON.stringify(element))) : [];
}

/** Whether a field keeps all of its CEL expressions, and gains one. */
function gainsRule(before: Json | undefined, after: Json | undefined): boolean {
  const expressionsOf = (rules: Json | undefined): Set<Json | undefined> =>
    new Set(isList(rules) ? rules.map((rule) => get(rule, 'rule')) : []);
  const old = expressionsOf(before);
  const next = expressionsOf(after);
  return next.size > old.size && next.isSupersetOf(old);
}

/**
 * Whether a keyword's change is known to make the server refuse, or drop, what it accepts today. That cannot be decided
 * between two CEL expressions, two patterns, or two values of a keyword such as `anyOf`.
 */
function tightens(keyword: string, oldSchema: Json, newSchema: Json): boolean {
  const before = get(oldSchema, keyword);
  const after = get(newSchema, keyword);
  if (/^(?:nullable|x-kubernetes-(?:preserve-unknown-fields|int-or-string))$/.test(keyword)) return after !== true;
  if (after === undefined || keyword === 'default' || /^x-kubernetes-(?:list|map)-/.test(keyword)) return false;
  if (keyword === RULES) return gainsRule(before, after);
  if (keyword === 'required') return without(after, before).length > 0;
  if (keyword.startsWith('exclusive')) {
    // A bound that moves is judged by itself.
    const bound = keyword.slice('exclusive'.length).toLowerCase();
    return after === true && get(oldSchema, bound) === get(newSchema, bound);
  }
  if (before === undefined) return after !== false && !(after === 0 && /^min[A-Z]/.test(keyword));
  if (keyword === 'enum') return without(before, after).length > 0;
  if (keyword.startsWith('max')) return Number(after) < Number(before);
  if (keyword.startsWith('min')) return Number(after) > Number(before);
  if (keyword === 'multipleOf') return Number(before) % Number(after) !== 0;
  return keyword === 'type' && !(before === 'integer' && after === 'number');
}

/** A CEL rule is known by its expression, so one with a new expression is added, and the old one removed. */
function describeRules(before: Json | undefined, after: Json | undefined): string {
  const arriving = without(after, before);
  const leaving = without(before, after);
  const twinIn = (rules: JsonList, rule: Json): Json | undefined =>
    rules.find((other) => get(other, 'rule') === get(rule, 'rule'));
  const added = arriving.filter((rule) => !twinIn(leaving, rule));
  const removed = leaving.filter((rule) => !twinIn(arriving, rule));
  const describe = (rule: Json, verb: string, other?: Json): string =>
    `rule ${briefBeside(get(rule, 'rule'), get(other, 'rule'))} ${verb}`;
  const changed = arriving.flatMap((rule) => {
    const old = twinIn(leaving, rule);
    if (!old) return [];
    const keys = keysOf(rule, old).filter((key) => !equal(get(rule, key), get(old, key)));
    return describe(rule, `changed (${keys.join(', ')})`);
  });
  const parts = [
    ...added.map((rule, index) => describe(rule, 'added', removed[index])),
    ...removed.map((rule, index) => describe(rule, 'removed', added[index])),
    ...changed,
  ];
  return parts.join(', ') || 'rules reordered';
}

/** A keyword's change in a few words: `maximum 9 → 5`, `enum +"c" -"a"`. */
export function describeKeyword(keyword: string, before: Json | undefined, after: Json | undefined): string {
  if (keyword === RULES) return describeRules(before, after);
  const name = keyword.replace(/^x-kubernetes-/, '');
  if (!isList(before ?? []) || !isList(after ?? []))
    return `${name} ${briefBeside(before, after)} → ${briefBeside(after, before)}`;
  const items = (sign: string, list: JsonList): string[] => list.map((element) => sign + brief(element));
  return `${name} ${[...items('+', without(after, before)), ...items('-', without(before, after))].join(' ') || 'reordered'}`;
}

export function compareSchemas(
  before: Json | undefined,
  after: Json | undefined,
  path: readonly string[] = [],
): SchemaChange[] {
  if (equal(before, after)) return [];
  if (before === undefined || after === undefined) return [{ path, verb: after === undefined ? 'removed' : 'added' }];
  const details: string[] = [];
  let isTighter = false;
  const nested = keysOf(after, before).flatMap((keyword): SchemaChange[] => {
    const old = get(before, keyword);
    const next = get(after, keyword);
    const step = NESTED.get(keyword);
    if (keyword === 'properties') {
      return keysOf(next, old).flatMap((name) =>
        compareSchemas(get(old, name), get(next, name), [...path, printPath([name])]),
      );
    }
    if (step && isMap(old) && isMap(next)) return compareSchemas(old, next, [...path, step]);
    if (equal(old, next)) return [];
    if (PROSE.has(keyword)) return [{ path, verb: 'reworded' }];
    details.push(describeKeyword(keyword, old, next));
    isTighter ||= tightens(keyword, before, after);
    return [];
  });
  return details.length > 0
    ? [{ path, verb: isTighter ? 'tightened' : 'changed', detail: details.join(', ') }, ...nested]
    : nested;
}
