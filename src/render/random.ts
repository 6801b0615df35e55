import { equal, get, isList, isMap, type Json, type JsonList, keysOf, textAt } from '../model/json.ts';
import type { Manifest } from '../model/object.ts';
import type { Path, Step } from '../model/path.ts';

/** Items go by name where they can, since the cluster may hold other items among them. */
function stepsOf(first: JsonList, second: JsonList): Step[] {
  const names = first.map((item) => textAt(item, 'name'));
  const stable = names.every((name, index) => name !== undefined && name === textAt(second[index], 'name'));
  const keyed = stable && new Set(names).size === names.length;
  return names.map((name, index) => (keyed ? { key: { name } } : index));
}

function differences(first: Json | undefined, second: Json | undefined, path: Path): Path[] {
  if (first === undefined || equal(first, second)) return [];
  if (isMap(first) && isMap(second))
    return keysOf(first).flatMap((key) => differences(first[key], get(second, key), [...path, key]));
  if (!isList(first) || !isList(second) || first.length !== second.length) return [path];
  return stepsOf(first, second).flatMap((step, index) => differences(first[index], second[index], [...path, step]));
}

/**
 * Marks the fields in which two renders of one template differ. An object whose name is in only one of them is paired
 * with the next such object of its kind, so that `.metadata.name` is marked like any other field.
 */
export function markRandom(first: readonly Manifest[], second: readonly Manifest[]): Manifest[] {
  const idOf = ({ object: { kind, metadata } }: Manifest): string => `${kind}/${metadata.namespace}/${metadata.name}`;
  const [ids, twins] = [new Set(first.map(idOf)), new Map(second.map((manifest) => [idOf(manifest), manifest]))];
  const renamed = Map.groupBy(
    second.filter((manifest) => !ids.has(idOf(manifest))),
    ({ object }) => object.kind,
  );
  return first.map((manifest) => {
    const twin = twins.get(idOf(manifest)) ?? renamed.get(manifest.object.kind)?.shift();
    const random = twin ? differences(manifest.object, twin.object, []) : [['metadata', 'name']];
    return random.length > 0 ? { ...manifest, random } : manifest;
  });
}
