import { isUtf8 } from 'node:buffer';
import memoize from 'memoize';
import { equal, get, isList, isMap, type Json, type JsonMap } from '../model/json.ts';
import { identityOf, type KubeObject, lastAppliedOf } from '../model/object.ts';
import type { FieldPattern } from '../model/pattern.ts';
import type { MaskSources } from '../model/plan.ts';
import { type CachedFinder, cached } from './cached-finder.ts';
import { credentialsInArguments } from './credentials/arguments.ts';
import { credentialsUnder } from './credentials/credentials.ts';
import { kindOfKey } from './credentials/keys.ts';
import type { Span } from './credentials/span.ts';
import { base64Forms, derivedValuesOf } from './encodings.ts';
import { imagesIn } from './images.ts';
import { KnownValues, type Origin } from './known-values.ts';
import { findCredentials } from './pattern-search.ts';
import { enter, hides, type Place, rootPlaceOf } from './place.ts';

/** The texts in a value of any shape, as the server would print them. */
export function textsIn(value: Json | undefined): string[] {
  if (isList(value)) return value.flatMap(textsIn);
  if (isMap(value)) return Object.values(value).flatMap(textsIn);
  if (value === null || value === undefined) return [];
  if (typeof value === 'number') return [String(value), value.toExponential().replace(/([+-])(\d)$/, '$10$2')];
  return [typeof value === 'string' ? value : JSON.stringify(value)];
}

type OnFound = (value: string, origin: Origin) => void;

function collectSpans(text: string, spans: readonly Span[], found: OnFound): void {
  for (const span of spans) found(text.slice(...span), 'credential');
}

function collect(value: Json | undefined, place: Place, found: OnFound, find: CachedFinder): void {
  if (value === undefined || (place.rule === 'harmless' && place.patterns.length === 0)) return;
  if (hides(place, value)) {
    for (const text of textsIn(value)) found(text, 'secret');
  } else if (typeof value === 'string' || typeof value === 'number') {
    const text = String(value);
    collectSpans(text, [...credentialsUnder(place.kind, text), ...find(text)], found);
  } else if (isList(value)) {
    for (const [at, spans] of credentialsInArguments(value).entries()) collectSpans(String(value[at]), spans, found);
    for (let at = 0; at < value.length; at++) collect(value[at], enter(place, at, value, value[at]), found, find);
  } else if (isMap(value)) {
    for (const key in value) {
      if (key !== 'managedFields') collect(value[key], enter(place, key, value, value[key]), found, find);
    }
  }
}

/** The values in the fields that `mask` names. A Secret has none, because all of its values are hidden anyway. */
export function maskedValuesIn(object: KubeObject, mask: readonly FieldPattern[]): string[] {
  const root = rootPlaceOf(identityOf(object), mask);
  if (root.patterns.length === 0 || object.kind === 'Secret') return [];
  const values: string[] = [];
  const found: OnFound = (value, origin) => {
    if (origin === 'secret') values.push(value);
  };
  collect(object, root, found, findCredentials);
  return values;
}

function decoded(text: string): string[] {
  const bytes = Buffer.from(text, 'base64');
  if (!isUtf8(bytes)) return [...new Set([text, ...base64Forms(bytes)])];
  // The usual base64 of a value is searched for anyway. Any other form of it must be added as it is written.
  const isUnusual = bytes.toString('base64') !== text || bytes.toString().trim() === '';
  return isUnusual ? [bytes.toString(), text] : [bytes.toString()];
}

/** A Secret's values, decoded. An invalid Secret may have any shape, and YAML may have read a value as a key. */
function collectData(secret: Json, found: OnFound): void {
  for (const field of ['data', 'stringData']) {
    const map = get(secret, field);
    for (const [key, value] of isMap(map) ? Object.entries(map) : [['', map] as const]) {
      const origin = kindOfKey(key) === 'none' ? 'data' : 'secret';
      const texts = field === 'data' ? textsIn(value).flatMap(decoded) : textsIn(value);
      for (const text of [...texts, ...(isMap(value) ? Object.keys(value) : [])]) found(text, origin);
    }
  }
}

function haveSameData(secret: JsonMap, other: JsonMap | undefined): boolean {
  return equal(secret.data, other?.data) && equal(secret.stringData, other?.stringData);
}

/** The values that masking learns from one object, without the lines of `mask`. */
export function secretValuesIn(object: KubeObject): string[] {
  const values = new Set<string>();
  const found: OnFound = (value) => values.add(value);
  const isSecret = object.kind === 'Secret';
  if (isSecret) collectData(object, found);
  const rest = isSecret ? { ...object, data: undefined, stringData: undefined } : object;
  collect(rest, rootPlaceOf(identityOf(object), []), found, findCredentials);
  return [...values].sort();
}

/** The most parts of a name or an image that a common name is compared with. */
const MOST_PARTS = 6;

const SEPARATOR = /([-./:@_])/;

/** Every run of whole words in these texts. */
function runsOfWords(texts: Iterable<string>): Set<string> {
  const runs = new Set<string>();
  for (const text of texts) {
    const parts = text.split(SEPARATOR);
    for (let first = 0; first < parts.length; first += 2) {
      const end = Math.min(parts.length, first + 2 * MOST_PARTS);
      for (let last = first; last < end; last += 2) runs.add(parts.slice(first, last + 1).join(''));
    }
  }
  return runs;
}

/** Returns a test for whether a name is a run of whole words in the objects' names, namespaces and images. */
function publicNameTest(objects: readonly KubeObject[]): (name: string) => boolean {
  const readTexts = memoize(() => {
    const texts = new Set(imagesIn(objects));
    for (const { metadata } of objects) texts.add(String(metadata.name)).add(String(metadata.namespace));
    return [...texts];
  });
  const words = memoize(() => new Set(readTexts().join('-').split(SEPARATOR)));
  const runs = memoize(() => runsOfWords(readTexts()));
  // The words alone rule out nearly every secret, and are much quicker to gather.
  return (name) => name.split(SEPARATOR).every((word) => words().has(word)) && runs().has(name);
}

/** Such a value has no credential inside it, and is slow to search. */
const CERTIFICATES = /^(?:-----BEGIN CERTIFICATE-----\s+(?:[A-Za-z\d+/]+=*\s+)+-----END CERTIFICATE-----\s*)+$/;

/** Gathers the values to hide. */
export function collectSecrets(
  { objectsRead, secretValues = [], alwaysMasked = [] }: MaskSources,
  mask: readonly FieldPattern[],
  isWorthSearching: (object: KubeObject) => boolean = () => true,
): KnownValues {
  const known = new KnownValues(publicNameTest(objectsRead));
  const searched = new Set<string>();
  // An object's manifest and its live state hold mostly the same texts.
  const find = cached(findCredentials);
  let owner = '';
  const found: OnFound = (value, origin) => {
    known.add(value, origin, owner);
    if (origin === 'credential' || searched.has(value)) return;
    searched.add(value);
    for (const form of [value, ...derivedValuesOf(value)]) {
      if (form !== value) known.add(form, origin, owner);
      // The password in a URL or a file may appear without the rest.
      if (!CERTIFICATES.test(form)) collectSpans(form, findCredentials(form), found);
    }
  };
  const lastSecrets = new Map<string, JsonMap>();
  const visit = (content: Json, kind: string, name: string): void => {
    owner = `${kind} ${name}`;
    const isSecret = kind === 'Secret' && isMap(content);
    if (isSecret) {
      // A Secret comes as a manifest, as a body and as a live object, mostly with the same values.
      if (!haveSameData(content, lastSecrets.get(owner))) collectData(content, found);
      lastSecrets.set(owner, content);
    }
    const rest = isSecret ? { ...content, data: undefined, stringData: undefined } : content;
    collect(rest, rootPlaceOf({ kind, name }, mask), found, find);
  };
  for (const value of alwaysMasked) found(value, 'declared');
  for (const value of secretValues) found(value, 'secret');
  for (const object of objectsRead.filter(isWorthSearching)) {
    visit(object, object.kind, object.metadata.name);
    // kubectl's last-applied annotation may hold values that the object no longer has.
    const earlier = lastAppliedOf(object);
    if (earlier) visit(earlier, object.kind, object.metadata.name);
  }
  return known;
}
