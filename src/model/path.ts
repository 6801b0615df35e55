import { equal, get, isList, type Json, type JsonMap } from './json.ts';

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

export function child(value: Json | undefined, step: Step): Json | undefined {
  if (typeof step === 'string') return get(value, step);
  if (!isList(value)) return undefined;
  if (typeof step === 'number') return value[step];
  if ('value' in step) return value.find((item) => equal(item, step.value));
  const key = Object.entries(step.key);
  return value.find((item) => key.every(([name, wanted]) => equal(keyField(item, name), wanted)));
}

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce(child, value);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, index) => equal(step as Json, path[index] as Json));
}
