import type { InventoryEntry } from '../../inventory/inventory.ts';
import type { Operation } from '../../kube/cluster.ts';
import { withoutPaths } from '../../model/body.ts';
import { diff } from '../../model/fields/diff.ts';
import { ownershipDigest } from '../../model/fields/ownership.ts';
import { equal } from '../../model/json.ts';
import type { KubeObject } from '../../model/object.ts';
import { type Path, printPath, setAll, valueAt } from '../../model/path.ts';
import type { FieldChange, ObjectPlan } from '../../model/plan.ts';
import { controllerFields, type IgnoredField, ignoredFields, REPLICAS } from '../../model/policy/ignored-fields.ts';
import { stablePart } from '../../model/random/stable.ts';
import type { Donor } from '../peers.ts';
import { alternativesOf, blankPlan, type Target } from '../target.ts';

/** The requests that carry out a preview. */
export interface Write {
  /** Sent as a JSON patch first: it moves fields between owners so that the apply can remove them. */
  readonly prepare: readonly Operation[];
  readonly body: KubeObject;
  /** What the object should then be. It stands in for the answer if that is lost. */
  readonly expected?: KubeObject;
  /** The fields that the set gives up once the object is written. */
  ignoredPaths(written: KubeObject): readonly Path[];
}

/** An object's plan, and what the executor needs to carry it out. */
export interface PlannedObject {
  readonly plan: ObjectPlan;
  readonly target: Target;
  /** The state that was planned against. Only its metadata, if the inventory proved it unchanged. */
  readonly live?: KubeObject;
  /** Absent if neither content nor ownership would change. */
  readonly write?: Write;
  /** The set created it or inherited it from its creator, or is about to. */
  readonly created: boolean;
  /** It must be previewed again, once what it depends on has been written. */
  readonly awaits?: 'prerequisite' | 'webhook';
  /** The keys of the set's webhooks, policies and quotas that refuse it until this run has changed or deleted them. */
  readonly blockers?: readonly string[];
  /** The body depends on the cluster's state, so the inventory can never prove it unchanged. */
  readonly dependsOnCluster?: boolean;
  /** The other set of the file that has applied it. */
  readonly donor?: Donor;
}

/** What an object waits for. */
export type Prerequisites = Pick<PlannedObject, 'awaits' | 'blockers'>;

const RANDOM_NAME =
  'The chart gives it another name each time, so each change of the chart or its values makes a new one.';

function markRandom(fields: readonly FieldChange[], target: Target): readonly FieldChange[] {
  const { body, random, derived } = target;
  if (!random?.length && !derived) return fields;
  const steady = withoutPaths(
    body,
    alternativesOf(target).map(({ path }) => path),
  );
  const twin = setAll(target.twin ?? body, derived ?? []);
  return fields.map((field) => {
    const value = valueAt(body, field.path);
    if (equal(value, valueAt(steady, field.path))) return field;
    return { ...field, random: true, stable: stablePart(value ?? null, valueAt(twin, field.path)) };
  });
}

function randomNotes({ action, fields, randomName }: ObjectPlan): string[] {
  const isNew = action === 'create' || action === 'hook';
  const random = isNew ? [] : fields.filter((field) => field.random);
  const named = random.map(({ path }) => printPath(path)).join(', ');
  const note = `The chart renders another value each time for ${named}, so it changes whenever the chart or its values do. To stop that, pin the value or name it in ignore-fields.`;
  return [...(named ? [note] : []), ...(randomName ? [RANDOM_NAME] : [])];
}

export function planOf(target: Target, given: Partial<ObjectPlan>): ObjectPlan {
  const plan: ObjectPlan = {
    ...blankPlan(target.id, target.body.apiVersion),
    source: target.source,
    forced: target.rules.force,
    randomName: target.random?.some((path) => printPath(path) === '.metadata.name'),
    ...given,
    fields: markRandom(given.fields ?? [], target),
    notes: [],
  };
  const notes = [given.notes, target.notes, target.random && randomNotes(plan)].filter((list) => list !== undefined);
  return notes.length > 0 ? { ...plan, notes: [...new Set(notes.flat())] } : plan;
}

/** The manifest's own fields, without the server's defaults. The list is then the same however the object was checked. */
export function newFields({ body }: Target): FieldChange[] {
  return diff(undefined, body.metadata.generateName ? body : withoutPaths(body, [['metadata', 'generateName']]), []);
}

/** The fields that the repository itself leaves to others. */
export function configuredIgnoredFields({ rules, body, autoscaler }: Target, live: KubeObject): IgnoredField[] {
  return [
    ...ignoredFields(rules.ignore, body, live),
    ...controllerFields(body, live),
    ...(autoscaler ? [{ path: REPLICAS, reason: `the autoscaler ${autoscaler} targets it` }] : []),
  ];
}

export function failedObject(
  target: Target,
  error: string,
  plan: Partial<ObjectPlan> = {},
  live?: KubeObject,
): PlannedObject {
  return { target, live, created: false, plan: planOf(target, { ...plan, action: 'error', error }) };
}

/** Whether the inventory proves that neither the manifest nor any field of ours has changed since the last apply. */
export function isUntouched(
  target: Target,
  entry: InventoryEntry | undefined,
  live: KubeObject,
  manager: string,
): boolean {
  return (
    mayBeUntouched(target, entry) &&
    entry?.uid === live.metadata.uid &&
    !live.metadata.deletionTimestamp &&
    entry?.owned === ownershipDigest(live, manager)
  );
}

export function mayBeUntouched(target: Target, entry: InventoryEntry | undefined): boolean {
  return entry?.body === target.digest && entry.owned !== undefined && !entry.pending;
}

export function untouchedObject(target: Target, entry: InventoryEntry | undefined, live: KubeObject): PlannedObject {
  return { target, live, created: entry?.created === true, plan: planOf(target, { checked: 'inventory' }) };
}
