import { isUtf8 } from 'node:buffer';
import { get, isList, isMap, type Json, parseJson, textAt } from '../model/json.ts';
import { type KubeObject, LAST_APPLIED } from '../model/object.ts';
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
    for (const [index, item] of value.entries()) collect(item, enter(place, index, value, item), found);
  } else if (isMap(value)) {
    for (const key of Object.keys(value)) {
      if (key !== 'managedFields') collect(value[key], enter(place, key, value, value[key]), found);
    }
  }
}

/** The annotation holds values that the object itself may have lost since. */
function lastApplied(object: KubeObject): Json | undefined {
  const text = textAt(object, 'metadata', 'annotations', LAST_APPLIED);
  try {
    return text && parseJson(text);
  } catch {
    return undefined;
  }
}

/** What a Secret holds beyond its values as written: the decoded data, and the keys of a value that YAML misread. */
function contentOf(secret: Json): string[] {
  const content: string[] = [];
  for (const text of textsIn(get(secret, 'data'))) {
    const bytes = Buffer.from(text, 'base64');
    if (isUtf8(bytes)) content.push(bytes.toString());
  }
  for (const value of [get(secret, 'data'), get(secret, 'stringData')].filter(isMap).flatMap(Object.values)) {
    if (isMap(value)) content.push(...Object.keys(value));
  }
  return content;
}

export function harvest(witnessed: readonly KubeObject[], mask: readonly FieldPattern[]): Secrets {
  const [everywhere, inMessages] = [new Needles(), new Needles()];
  const short = new Map<string, string[]>();
  const known = new Set<string>();
  for (const object of witnessed) {
    const id = { kind: object.kind, name: object.metadata.name };
    const found: Found = (value, isCredential) => {
      const needles = isCredential && isCommonName(value) ? inMessages : everywhere;
      if (value.trim() === '' || known.has(value)) return;
      const isShort = value.trim().length < SHORTEST;
      if (!isShort && needles === everywhere) known.add(value);
      const spellings = spellingsOf(value);
      for (const spelling of spellings) needles.add(spelling);
      if (isShort) {
        const owner = `${id.kind} ${id.name}`;
        const own = short.get(owner) ?? [];
        own.push(...spellings);
        short.set(owner, own);
      }
      if (!isCredential) for (const span of credentialsIn(value)) found(value.slice(...span), true);
    };
    for (const version of [object, lastApplied(object)]) {
      if (!version) continue;
      collect(version, rootOf(id, mask), found);
      if (id.kind === 'Secret') for (const value of contentOf(version)) found(value, false);
    }
  }
  return { everywhere, inMessages, short };
}
