import { get, isList, isMap, type Json, type JsonMap, keysOf, mapOf } from '../json.ts';
import type { ManagedFields } from '../object.ts';
import { child, keyField, printPath, type Step } from '../path.ts';
import { decodeStep } from './fieldset.ts';

/** As much of a kind's schema as `managedFields` reveals: which lists have keys, and which maps are atomic. */
export interface Shape {
  readonly fields: Map<string, Shape>;
  /** The key fields of a list's items. Empty for a set of scalars. */
  keys?: readonly string[];
  item?: Shape;
}

function learn(shape: Shape, tree: JsonMap): Shape {
  for (const key in tree) {
    const branch = tree[key];
    if (key === '.' || !isMap(branch)) continue;
    const step = decodeStep(key);
    if (typeof step === 'string') {
      shape.fields.set(step, learn(shape.fields.get(step) ?? { fields: new Map() }, branch));
    } else if (typeof step === 'object') {
      const known = shape.keys ?? [];
      const added = 'key' in step ? Object.keys(step.key).filter((name) => !known.includes(name)) : [];
      shape.keys = added.length > 0 ? [...known, ...added].sort() : known;
      shape.item = learn(shape.item ?? { fields: new Map() }, branch);
    }
  }
  return shape;
}

export function shapeOf(entries: readonly ManagedFields[]): Shape {
  return entries.reduce<Shape>((shape, entry) => learn(shape, entry.fieldsV1 ?? {}), { fields: new Map() });
}

export interface ListItem {
  readonly step: Step;
  readonly value: Json;
}

/** A list's items by key, in order. Absent if the list is atomic, is no list, or holds a key twice. */
export function itemsOf(list: Json | undefined, shape: Shape | undefined): Map<string, ListItem> | undefined {
  const keys = shape?.keys;
  if (!keys || !(list === undefined || isList(list))) return undefined;
  const items = new Map<string, ListItem>();
  for (const value of list ?? []) {
    const step = keys.length > 0 ? { key: mapOf(keys, (name) => keyField(value, name)) } : { value };
    items.set(printPath([step]), { step, value });
  }
  return items.size === (list?.length ?? 0) ? items : undefined;
}

/**
 * Fills in the key fields that list items leave to a default, such as a port's `protocol`, because a path needs them
 * to find the item. They are copied from `model`, an object from the server. Those that `model` lacks stay absent.
 */
export function withItemKeys(value: Json | undefined, model: Json | undefined, shape?: Shape): Json | undefined {
  if (!shape) return value;
  if (isMap(value))
    return mapOf(keysOf(value), (key) => withItemKeys(value[key], get(model, key), shape.fields.get(key)));
  const { keys = [] } = shape;
  if (!isList(value) || !isList(model) || keys.length === 0) return value;
  const keyStep = (item: Json): Step => ({ key: mapOf(keys, (key) => keyField(item, key)) });
  const lacksKey = (item: Json): boolean => keys.some((key) => keyField(item, key) === undefined);
  const complete = value.filter((item) => !lacksKey(item));
  const unclaimed = model.filter((found) => lacksKey(found) || child(complete, keyStep(found)) === undefined);
  return value.map((item) => {
    if (!isMap(item)) return item;
    const isPartial = lacksKey(item);
    const modelItem = child(isPartial ? unclaimed : model, keyStep(item));
    const filled = isPartial ? { ...mapOf(keys, (key) => get(modelItem, key)), ...item } : item;
    return withItemKeys(filled, modelItem, shape.item) ?? item;
  });
}

/** Whether an item of a keyed list in `value` leaves a key field to its default. */
export function lacksItemKeys(value: Json | undefined, shape?: Shape): boolean {
  if (!shape) return false;
  if (!isList(value)) return keysOf(value).some((key) => lacksItemKeys(get(value, key), shape.fields.get(key)));
  return value.some(
    (item) => shape.keys?.some((key) => keyField(item, key) === undefined) || lacksItemKeys(item, shape.item),
  );
}
