import { equal, get, isList, isMap, type Json, textAt } from './json.ts';
import type { Path } from './path.ts';

const isRecords = (value: Json | undefined): boolean => isList(value) && value.some(isMap);
/** The server respells quantities, and decodes and encodes again what is base64. */
const isRespelt = (sent: string, stored: string): boolean =>
  [sent, stored].every((text) => /^[+-]?[\d.]+[a-zA-Z\d]{0,3}$/.test(text)) || sent.replace(/\s/g, '') === stored;

/**
 * Where admission has changed a new object. Defaults only fill in what is absent, so they are told from it by form:
 * it is admission that replaces a text, or adds a list's item or an annotation.
 */
export function* mutationsOf(sent: Json | undefined, stored: Json | undefined, at: Path = []): Generator<Path> {
  if (typeof sent === 'string') {
    if (sent && typeof stored === 'string' && sent !== stored && !isRespelt(sent, stored)) yield at;
  } else if (isRecords(stored) && isList(stored)) {
    for (const [index, item] of stored.entries()) {
      const name = textAt(item, 'name');
      const items = isList(sent) ? sent : [];
      const named = name !== undefined && items.every((other) => get(other, 'name'));
      const twin =
        named && get(items[index], 'name') !== name ? items.find((other) => get(other, 'name') === name) : items[index];
      const path = [...at, name === undefined ? index : { key: { name } }];
      if (twin === undefined) yield path;
      else yield* mutationsOf(twin, item, path);
    }
  } else if (isMap(stored)) {
    for (const key of Object.keys(stored)) {
      if (key === 'managedFields' || key === 'status' || equal(get(sent, key), stored[key])) continue;
      const added = at.at(-1) === 'annotations' && get(sent, key) === undefined && !key.startsWith('deprecated.');
      if (added) yield [...at, key];
      else if (get(sent, key) !== undefined || typeof stored[key] === 'object')
        yield* mutationsOf(get(sent, key), stored[key], [...at, key]);
    }
  }
}
