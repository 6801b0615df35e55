import { isUtf8 } from 'node:buffer';
import { get, isList, isMap, type Json } from '../model/json.ts';
import { type KubeObject, lastAppliedOf } from '../model/object.ts';
import type { FieldPattern } from '../model/pattern.ts';
import { credentialsIn } from './credential.ts';
import { Needles } from './needles.ts';
import { enter, hides, type Place, rootOf } from './place.ts';
import { SHORTEST, spellingsOf } from './spelling.ts';

/** The values to hide wherever else they turn up. */
export interface Secrets {
  /** Of Secrets and of `mask`, and credentials that are no mere name. */
  readonly everywhere: Needles;
  /** Credentials such as `postgres`, which in another field are far more likely an image or a host. */
  readonly inMessages: Needles;
  /** Spellings too short to seek everywhere, by the `Kind name` of the object that holds them. */
  readonly short: ReadonlyMap<string, readonly string[]>;
}

/** Whether a value reads like a name that people give to things: `postgres`, `shop-db-1`. */
export function isCommonName(value: string): boolean {
  return value.split(/[-.]/).every((word) => /^(?:[a-z]{0,13}\d{0,2}|[a-z]\d\d?[a-z])$/.test(word));
}

/** The texts in a value of any shape, as the server would print them. */
function textsIn(value: Json | undefined): string[] {
  if (isList(value)) return value.flatMap(textsIn);
  if (isMap(value)) return Object.values(value).flatMap(textsIn);
  if (value === null || value === undefined) return [];
  if (typeof value === 'number') return [String(value), value.toExponential().replace(/([+-])(\d)$/, '$10$2')];
  return [typeof value === 'string' ? value : JSON.stringify(value)];
}

type Found = (value: string, isCredential: boolean) => void;

function collect(value: Json | undefined, place: Place, found: Found): void {
  if (value === undefined || (place.rule === 'schema' && place.patterns.length === 0)) return;
  if (hides(place, value)) {
    for (const text of textsIn(value)) found(text, place.rule === 'credential' || place.rule === 'nested');
  } else if (typeof value === 'string') {
    for (const span of credentialsIn(value)) found(value.slice(...span), true);
  } else if (isList(value)) {
    for (let at = 0; at < value.length; at++) collect(value[at], enter(place, at, value, value[at]), found);
  } else if (isMap(value)) {
    for (const key in value) {
      if (key !== 'managedFields') collect(value[key], enter(place, key, value, value[key]), found);
    }
  }
}

/** A Secret's values, decoded. One that is in error may hold any shape, and YAML may have misread a value as a key. */
function valuesOf(secret: Json): string[] {
  const [data, stringData] = [get(secret, 'data'), get(secret, 'stringData')];
  const values = textsIn(stringData);
  for (const text of textsIn(data)) {
    const bytes = Buffer.from(text, 'base64');
    if (isUtf8(bytes)) values.push(bytes.toString());
    // Base64 is one of a value's spellings, so the text as written counts only where it is something else.
    if (!isUtf8(bytes) || bytes.toString('base64') !== text || bytes.toString().trim() === '') values.push(text);
  }
  for (const map of [data, stringData]) {
    if (isMap(map)) for (const key in map) if (isMap(map[key])) values.push(...Object.keys(map[key]));
  }
  return values;
}

export function harvest(witnessed: readonly KubeObject[], mask: readonly FieldPattern[]): Secrets {
  const [everywhere, inMessages] = [new Needles(), new Needles()];
  const short = new Map<string, string[]>();
  const known = new Set<string>();
  let owner = '';
  const found: Found = (value, isCredential) => {
    const { length } = value.trim();
    if (length === 0 || known.has(value)) return;
    const needles = isCredential && isCommonName(value) ? inMessages : everywhere;
    const spellings = spellingsOf(value);
    for (const spelling of spellings) needles.add(spelling);
    if (length < SHORTEST) {
      if (!short.get(owner)?.push(...spellings)) short.set(owner, spellings);
    } else if (needles === everywhere) known.add(value);
    if (!isCredential) for (const span of credentialsIn(value)) found(value.slice(...span), true);
  };
  const visit = (content: Json, kind: string, name: string): void => {
    owner = `${kind} ${name}`;
    const isSecret = kind === 'Secret' && isMap(content);
    if (isSecret) for (const value of valuesOf(content)) found(value, false);
    collect(
      isSecret ? { ...content, data: undefined, stringData: undefined } : content,
      rootOf({ kind, name }, mask),
      found,
    );
  };
  for (const object of witnessed) {
    visit(object, object.kind, object.metadata.name);
    // The annotation holds values that the object itself may have lost since.
    const earlier = lastAppliedOf(object);
    if (earlier) visit(earlier, object.kind, object.metadata.name);
  }
  return { everywhere, inMessages, short };
}
