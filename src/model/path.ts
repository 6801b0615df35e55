import { equal, get, isList, isMap, type Json, type JsonList, type JsonMap, omit } from './json.ts';

/** A map's key, a list's index, the item of a keyed list, or the member of a set. */
export type Step = string | number | { readonly key: JsonMap } | { readonly value: Json };
export type Path = readonly Step[];

function printItem(step: Exclude<Step, string>): string {
  if (typeof step === 'number') return `[${step}]`;
  if ('value' in step) return `[=${JSON.stringify(step.value)}]`;
  return `[${Object.entries(step.key).map(([name, value]) => `${name}=${JSON.stringify(value)}`)}]`;
}

/** As the API server writes conflicts, except that a key which is not a plain word is quoted. */
export function printPath(path: Path): string {
  const printKey = (key: string): string => (/^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
  return path.map((step) => (typeof step === 'string' ? printKey(step) : printItem(step))).join('');
}

/** Exactly as the API server writes conflicts. It is ambiguous, so paths are matched by printing, never parsed. */
export function printServerPath(path: Path): string {
  return path.map((step) => (typeof step === 'string' ? `.${step}` : printItem(step))).join('');
}

/** A key field of a list item. Ports are keyed by a protocol that manifests leave to its default. */
export function keyField(item: Json | undefined, name: string): Json | undefined {
  return get(item, name) ?? (name === 'protocol' ? 'TCP' : undefined);
}

function indexOf(list: JsonList, step: Exclude<Step, string>): number {
  if (typeof step === 'number') return step < list.length ? step : -1;
  if ('value' in step) return list.findIndex((item) => equal(item, step.value));
  const key = Object.entries(step.key);
  return list.findIndex((item) => key.every(([name, wanted]) => equal(keyField(item, name), wanted)));
}

export function child(value: Json | undefined, step: Step): Json | undefined {
  if (typeof step === 'string') return get(value, step);
  return isList(value) ? value[indexOf(value, step)] : undefined;
}

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce(child, value);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => equal(step as Json, path[index] as Json));
}

/** A copy with `next` at `path`, or without that field if `next` is undefined. Missing maps are made on the way. */
export function setAt(value: Json | undefined, [step, ...rest]: Path, next: Json | undefined): Json | undefined {
  if (step === undefined) return next;
  const old = child(value, step);
  const updated = old === undefined && next === undefined ? old : setAt(old, rest, next);
  if (updated === old) return value;
  if (typeof step === 'string') {
    const map = isMap(value) ? value : {};
    return updated === undefined ? omit(map, step) : { ...map, [step]: updated };
  }
  const list = isList(value) ? value : [];
  const index = old === undefined ? list.length : indexOf(list, step);
  return list.toSpliced(index, 1, ...(updated === undefined ? [] : [updated]));
}

/** The JSON Pointer to a path that exists in `value`. */
export function pointerTo(value: Json | undefined, [step, ...rest]: Path): string {
  if (step === undefined) return '';
  const token =
    typeof step === 'string' ? step.replaceAll('~', '~0').replaceAll('/', '~1') : indexOf(value as JsonList, step);
  return `/${token}${pointerTo(child(value, step), rest)}`;
}

/** The path and value of everything beneath `value`, with lists by index. */
export function* descendants(value: Json | undefined, at: Path = []): Generator<readonly [Path, Json | undefined]> {
  const children = isList(value) ? value.entries() : isMap(value) ? Object.entries(value) : [];
  for (const [step, item] of children) {
    yield [[...at, step], item];
    yield* descendants(item, [...at, step]);
  }
}

/** The path in `value` that a validation error means by a field such as `spec.ports[0].name`. */
export function findField(value: Json, field: string): Path | undefined {
  for (const [path] of descendants(value)) if (printServerPath(path) === `.${field}`) return path;
  return undefined;
}
