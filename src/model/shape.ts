import { decodeStep } from './fieldset.ts';
import { isList, isMap, type Json, type JsonMap, mapOf } from './json.ts';
import type { ManagedFields } from './object.ts';
import { keyField, printPath, type Step } from './path.ts';

/** As much of a kind's schema as `managedFields` reveals: which lists have keys, and which maps are atomic. */
export interface Shape {
  readonly fields: Map<string, Shape>;
  /** The key fields of a list's items. Empty for a set of scalars. */
  keys?: readonly string[];
  item?: Shape;
}

function learn(shape: Shape, tree: JsonMap): Shape {
  for (const [key, branch] of Object.entries(tree)) {
    if (key === '.' || !isMap(branch)) continue;
    const step = decodeStep(key);
    if (typeof step === 'string') {
      shape.fields.set(step, learn(shape.fields.get(step) ?? { fields: new Map() }, branch));
    } else if (typeof step === 'object') {
      shape.keys = [...new Set([...(shape.keys ?? []), ...('key' in step ? Object.keys(step.key) : [])])].sort();
      shape.item = learn(shape.item ?? { fields: new Map() }, branch);
    }
  }
  return shape;
}

export function shapeOf(entries: readonly ManagedFields[]): Shape {
  return entries.reduce<Shape>((shape, entry) => learn(shape, entry.fieldsV1 ?? {}), { fields: new Map() });
}

export interface Item {
  readonly step: Step;
  readonly value: Json;
}

/** A list's items by key, in order. Absent if the list is atomic, is no list, or holds a key twice. */
export function itemsOf(list: Json | undefined, shape: Shape | undefined): Map<string, Item> | undefined {
  const keys = shape?.keys;
  if (!keys || !(list === undefined || isList(list))) return undefined;
  const items = new Map<string, Item>();
  for (const value of list ?? []) {
    const step = keys.length > 0 ? { key: mapOf(keys, (name) => keyField(value, name)) } : { value };
    items.set(printPath([step]), { step, value });
  }
  return items.size === (list?.length ?? 0) ? items : undefined;
}
