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
const NESTED = new Map([
  ['items', '[]'],
  ['additionalProperties', '.*'],
]);

function brief(value: Json | undefined): string {
  return value === undefined ? 'none' : clip(JSON.stringify(value), 100);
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
function tightens(keyword: string, before: Json | undefined, after: Json | undefined): boolean {
  if (/^(?:nullable|x-kubernetes-(?:preserve-unknown-fields|int-or-string))$/.test(keyword)) return after !== true;
  if (after === undefined || keyword === 'default' || /^x-kubernetes-(?:list|map)-/.test(keyword)) return false;
  if (keyword === RULES) return gainsRule(before, after);
  if (keyword === 'required') return without(after, before).length > 0;
  if (before === undefined) return true;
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
  const describe = (rule: Json, verb: string): string => `rule ${brief(get(rule, 'rule'))} ${verb}`;
  const addedOrChanged = arriving.map((rule) => {
    const old = twinIn(leaving, rule);
    if (!old) return describe(rule, 'added');
    const keys = keysOf(rule, old).filter((key) => !equal(get(rule, key), get(old, key)));
    return describe(rule, `changed (${keys.join(', ')})`);
  });
  const removed = leaving.filter((rule) => !twinIn(arriving, rule)).map((rule) => describe(rule, 'removed'));
  return [...addedOrChanged, ...removed].join(', ') || 'rules reordered';
}

/** A keyword's change in a few words: `maximum 9 → 5`, `enum +"c" -"a"`. */
export function describeKeyword(keyword: string, before: Json | undefined, after: Json | undefined): string {
  if (keyword === RULES) return describeRules(before, after);
  const name = keyword.replace(/^x-kubernetes-/, '');
  if (!isList(before ?? []) || !isList(after ?? [])) return `${name} ${brief(before)} → ${brief(after)}`;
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
    isTighter ||= tightens(keyword, old, next);
    return [];
  });
  return details.length > 0
    ? [{ path, verb: isTighter ? 'tightened' : 'changed', detail: details.join(', ') }, ...nested]
    : nested;
}
