import { dig, get, isList, isMap, type Json, keysOf, mapOf } from './json.ts';
import type { Path } from './path.ts';

/**
 * A custom resource as the server would have it before validating: defaults filled in, and nulls and undeclared
 * fields gone. The undeclared ones are added to `unknown`.
 */
export function conform(value: Json, schema: Json | undefined, unknown: Path[], at: Path = []): Json {
  if (!isMap(schema)) return value;
  if (isList(value)) return value.map((item, index) => conform(item, schema.items, unknown, [...at, index]));
  if (!isMap(value) || (schema.type !== 'object' && schema.type !== undefined)) return value;
  const isResource = at.length === 0 || schema['x-kubernetes-embedded-resource'] === true;
  return mapOf(keysOf(value, schema.properties), (key) => {
    const given = get(value, key);
    if (isResource && ['apiVersion', 'kind', 'metadata'].includes(key)) return given;
    const field = dig(schema, 'properties', key) ?? schema.additionalProperties;
    if (!field) {
      if (schema['x-kubernetes-preserve-unknown-fields']) return given;
      unknown.push([...at, key]);
      return undefined;
    }
    const filled = given === null && get(field, 'nullable') ? null : (given ?? get(field, 'default'));
    return filled === undefined ? undefined : conform(filled, field, unknown, [...at, key]);
  });
}
