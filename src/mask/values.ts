import { isList, isMap, type Json, type JsonList, type JsonMap } from '../model/json.ts';
import { type Identity, LAST_APPLIED } from '../model/object.ts';
import type { Path, Step } from '../model/path.ts';
import type { ChangeSearch } from './change-search.ts';
import { credentialsInArguments } from './credentials/arguments.ts';
import { credentialsIn, credentialsUnder } from './credentials/credentials.ts';
import { findThroughEncodings } from './credentials/decoding.ts';
import { type KeyKind, kindOfKey } from './credentials/keys.ts';
import { mergeSpans, type Span } from './credentials/span.ts';
import { tokensIn } from './credentials/tokens.ts';
import { type KnownValues, wordsIn } from './known-values.ts';
import { enter, hides, isDefault, type Place } from './place.ts';

export const MASKED = '(masked)';
export const MASKED_NEW = '(masked, new)';
const MASKED_OLD = '(masked, old)';

/** Gives the text that stands for a hidden value. `label` is the text that the reader sees before it. */
type Replacer = (value: string, label: string) => string;

const plainReplacer: Replacer = () => MASKED;

function replaceSpans(text: string, spans: readonly Span[], replace: Replacer = plainReplacer, label = ''): string {
  if (spans.length === 0) return text;
  const merged = mergeSpans(spans);
  const pieces = merged.map(([start, end], index) => {
    const lead = text.slice(merged[index - 1]?.[1] ?? 0, start);
    const hidden = text.slice(start, end);
    const mark = replace(hidden, `${label} ${lead.slice(lead.lastIndexOf('\n') + 1)}`);
    return `${lead}${mark}${hidden.endsWith('\n') ? '\n' : ''}`;
  });
  return pieces.join('') + text.slice(merged.at(-1)?.[1]);
}

export function maskName(name: string, search: ChangeSearch): string {
  return replaceSpans(name, search.inName(name));
}

/** As the `image` field of a container is masked. */
export function maskImage(image: string, search: ChangeSearch): string {
  return replaceSpans(image, search.anyIn(image));
}

/** What to hide in a field's text: first by where it came from, then by what it looks like. */
function secretsIn(text: string, { rule, kind }: Place, search: ChangeSearch): readonly Span[] {
  if (rule === 'harmless') return search.knownIn(text);
  return search.anyIn(text).concat(credentialsUnder(kind, text));
}

function maskList(list: JsonList, place: Place, search: ChangeSearch, replace: Replacer, label: string): JsonList {
  const inArguments = place.rule === 'open' ? credentialsInArguments(list) : [];
  const masked = list.map((item, index) => {
    const itemPlace = enter(place, index, list, item);
    const spans = inArguments[index] ?? [];
    if (typeof item !== 'string' || spans.length === 0 || hides(itemPlace, item)) {
      return maskValue(item, itemPlace, search, replace, label);
    }
    return replaceSpans(item, [...spans, ...secretsIn(item, itemPlace, search)], replace, label);
  });
  return masked.every((item, index) => item === list[index]) ? list : masked;
}

function maskMap(map: JsonMap, place: Place, search: ChangeSearch, replace: Replacer): JsonMap {
  const keys = Object.keys(map);
  const entries: { key: string; item: Json }[] = [];
  let unchanged = 0;
  for (const key of keys) {
    const item = map[key];
    if (item === undefined || key === LAST_APPLIED) continue;
    const shown = replaceSpans(key, search.inKey(key), replace);
    const label = key === 'value' ? String(map.name) : key;
    const masked = maskValue(item, enter(place, key, map, item), search, replace, label);
    if (shown === key && masked === item) unchanged++;
    entries.push({ key: shown, item: masked });
  }
  if (unchanged === keys.length) return map;
  // Two masked keys may read the same.
  const distinct = new Map<string, Json>();
  for (const { key, item } of entries) distinct.set(distinct.has(key) ? `${key} ${distinct.size}` : key, item);
  return Object.fromEntries(distinct);
}

/** Whether `maskValue` would leave a value at a harmless place as it is. For a CRD's schema, this is much quicker to see. */
function isClean(value: Json | undefined, kind: KeyKind, search: ChangeSearch): boolean {
  if (typeof value === 'string') return search.knownIn(value).length === 0;
  if (isList(value)) return value.every((item) => isClean(item, 'none', search));
  if (!isMap(value)) return value !== undefined && isClean(JSON.stringify(value), kind, search);
  for (const key in value) {
    const item = value[key];
    if (key === LAST_APPLIED || search.inKey(key).length > 0 || !isClean(item, kindOfKey(key), search)) return false;
    if (isDefault(key, item) && secretsIn(item, { rule: 'open', kind, patterns: [] }, search).length > 0) return false;
  }
  return true;
}

/** A list or a map with nothing to hide is not copied. */
function maskValue(value: Json, place: Place, search: ChangeSearch, replace: Replacer, label: string): Json {
  if (hides(place, value)) return replace(JSON.stringify(value), label);
  if (place.rule === 'harmless' && place.patterns.length === 0 && isClean(value, place.kind, search)) return value;
  if (isList(value)) return maskList(value, place, search, replace, label);
  if (isMap(value)) return maskMap(value, place, search, replace);
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  const spans = secretsIn(text, place, search);
  return spans.length === 0 ? value : replaceSpans(text, spans, replace, label);
}

/** Numbers the values that have the same label, so that the two sides of a change can be compared. */
function numbered(replace: Replacer): Replacer {
  const counts = new Map<string, number>();
  return (value, label) => {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    return replace(value, `${counts.get(label)} ${label}`);
  };
}

interface Change {
  readonly path: Path;
  readonly before?: Json;
  readonly after?: Json;
  /** The part of `after` that is the same in each render. */
  readonly stable?: Json;
}

/** Masks both sides. A hidden value that differs is marked as old or new, so that it never reads as no change. */
function maskSides({ before, after }: Change, place: Place, search: ChangeSearch): Omit<Change, 'path'> {
  const mask = (value: Json, replace: Replacer): Json => maskValue(value, place, search, replace, '');
  if (before === undefined) return after === undefined ? {} : { after: mask(after, plainReplacer) };
  if (after === undefined) return { before: mask(before, plainReplacer) };
  const old = new Map<string, string>();
  const next = new Map<string, string>();
  const recording = (byLabel: Map<string, string>): Replacer =>
    numbered((value, label) => {
      byLabel.set(label, value);
      return MASKED;
    });
  const plain = { before: mask(before, recording(old)), after: mask(after, recording(next)) };
  if (old.size + next.size === 0) return plain;
  const against = (other: ReadonlyMap<string, string>, mark: string): Replacer => {
    const values = new Set(other.values());
    return numbered((value, label) =>
      (other.has(label) ? other.get(label) === value : values.has(value)) ? MASKED : mark,
    );
  };
  return { before: mask(before, against(next, MASKED_OLD)), after: mask(after, against(old, MASKED_NEW)) };
}

function maskStep(step: Step, place: Place, search: ChangeSearch): Step {
  if (typeof step === 'number') return step;
  if (typeof step === 'string') return replaceSpans(step, search.inKey(step));
  if ('value' in step) return { value: maskValue(step.value, place, search, plainReplacer, '') };
  const keysKept: Place = place.rule === 'hidden' ? { ...place, rule: 'secret' } : place;
  return { key: maskValue(step.key, keysKept, search, plainReplacer, '') as JsonMap };
}

/** Masks the path and the values of a field's change or of a conflict. */
export function maskChange<T extends Change>(change: T, root: Place, search: ChangeSearch): T {
  let place = root;
  let item: Json | undefined;
  const path = change.path.map((step, index) => {
    place = enter(place, step, item, index === change.path.length - 1 ? (change.after ?? change.before) : undefined);
    item = typeof step === 'object' && 'key' in step ? step.key : undefined;
    return maskStep(step, place, search);
  });
  if (change.path.includes(LAST_APPLIED)) place = { rule: 'hidden', kind: 'none', patterns: [] };
  const masked = { ...change, path, ...maskSides(change, place, search) };
  if (change.stable === undefined) return masked;
  // Without its random part, a secret is no longer recognised. So what is hidden whole stays hidden whole.
  const isHidden = masked.after === MASKED || masked.after === MASKED_NEW;
  return { ...masked, stable: isHidden ? MASKED : maskValue(change.stable, place, search, plainReplacer, '') };
}

/** The start of a validation error. In `data.password: Invalid value`, the text after the key is not a password. */
const VALIDATION_ERROR =
  /^(?:Invalid|Required|Forbidden|Unsupported|Duplicate|Too|Not|expected|supported|must|field|is|not)(?: |:|$)/;
const OBJECT_NAME = /\b(?=([A-Z]\w{1,62})(?:\.[\w.]{1,253})?[ /]"?(?:[\w-]{1,63}\/)?([\w.-]{0,252}\w))/g;

/**
 * Masks a message. Short values are hidden too, if they belong to the object that it is `about` or to one that it
 * names.
 */
export function maskMessage(text: string, secrets: KnownValues, about?: Identity): string {
  const owners = new Set([...text.matchAll(OBJECT_NAME)].map(([, kind, name]) => `${kind} ${name}`));
  if (about) owners.add(`${about.kind} ${about.name}`);
  const held = new Set([...owners].flatMap((owner) => secrets.heldBy(owner)));
  const find = (plain: string): Span[] => [
    ...secrets.findInMessage(plain),
    ...credentialsIn(plain).filter((span) => !VALIDATION_ERROR.test(plain.slice(...span))),
    ...tokensIn(plain),
  ];
  return replaceSpans(text, [...findThroughEncodings(text, find), ...[...held].flatMap((word) => wordsIn(text, word))]);
}
