import { resourcesDefinedBy } from '../../kube/discovery.ts';
import { isFailedRead, readAll } from '../../kube/read.ts';
import { entriesOf, pathsOf, setOf } from '../../model/fields/ownership.ts';
import { declares, schemaOf, storageVersionOf } from '../../model/fields/schema.ts';
import { get, isMap, type Json } from '../../model/json.ts';
import { listNames } from '../../model/name-list.ts';
import { identityOf, type ManagedFields, nameOf } from '../../model/object.ts';
import { type Path, printPath } from '../../model/path.ts';
import type { PlanContext } from '../context.ts';
import type { PlannedObject } from './planned-object.ts';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';

/** Whether `next` may refuse to store a field that `old` has stored. */
function isNarrower(old: Json | undefined, next: Json | undefined): boolean {
  if (!isMap(old)) return false;
  if (!isMap(next) || (old[PRESERVE] && !next[PRESERVE])) return true;
  const properties = isMap(old.properties) ? old.properties : {};
  for (const key in properties) if (isNarrower(properties[key], get(next.properties, key))) return true;
  return isNarrower(old.items, next.items) || isNarrower(old.additionalProperties, next.additionalProperties);
}

/** A warning, if a CRD's update drops a field that someone outside the run has set. The sets' own plans cover theirs. */
export async function warnOfDroppedFields(
  { cluster, peers }: PlanContext,
  { target, live, plan }: PlannedObject,
): Promise<string[]> {
  if (plan.action !== 'update' || !live) return [];
  const storage = storageVersionOf(target.body);
  const newSchemasOf = (apiVersion: string): Json[] =>
    [apiVersion, storage ?? apiVersion].flatMap((version) => schemaOf(target.body, version) ?? []);
  const served = resourcesDefinedBy(live);
  const resource = served.find(({ apiVersion }) =>
    newSchemasOf(apiVersion).some((schema) => isNarrower(schemaOf(live, apiVersion), schema)),
  );
  if (!resource) return [];

  const start = `${nameOf(target.id)} drops fields`;
  const listed = await readAll(cluster, resource, '', 'metadata');
  if (isFailedRead(listed)) return [`${start}. Its resources could not be listed, and lose any values there.`];
  const isOfOthers = ({ manager, subresource }: ManagedFields): boolean =>
    !subresource && manager !== cluster.manager && !peers.isInFile(setOf(manager) ?? '');
  const lostBy = (entry: ManagedFields): Path[] => {
    const schemas = newSchemasOf(entry.apiVersion);
    return pathsOf([entry]).filter((path) => path[0] !== 'metadata' && !schemas.every((one) => declares(one, path)));
  };
  const losses = listed.objects.flatMap((object) => {
    const [first] = entriesOf(object).filter(isOfOthers).flatMap(lostBy);
    return first ? `${printPath(first)} of ${nameOf(identityOf(object))}` : [];
  });
  return losses.length > 0 ? [`${start} that others have set. These values are lost: ${listNames(losses)}.`] : [];
}
