import { isFailedRead, read } from '../../../kube/read.ts';
import { awaitsOperator } from '../../../model/finalizers.ts';
import { listAt, textAt } from '../../../model/json.ts';
import {
  definitionKey,
  type Identity,
  identityOf,
  type KubeObject,
  keyOf,
  nameOf,
  typeOf,
} from '../../../model/object.ts';
import { referencesOf } from '../../../model/references.ts';
import type { PlanContext } from '../../context.ts';
import type { Removal, Veto } from '../removal.ts';
import type { GuardContext } from './in-use.ts';
import { readUnfinalized } from './kept-elsewhere.ts';

/* The guards for operators. Once its operator is gone, nothing clears the finalizers of a custom resource. */

const WORKLOADS = ['Deployment.apps', 'StatefulSet.apps', 'DaemonSet.apps'];

const keyOfObject = (object: KubeObject): string => keyOf(identityOf(object));
const isWorkload = (object: KubeObject): boolean => WORKLOADS.includes(typeOf(identityOf(object)));
const isBinding = (object: KubeObject): boolean => textAt(object, 'roleRef', 'name') !== undefined;

function naming(objects: readonly KubeObject[], keys: ReadonlySet<string>): KubeObject[] {
  return objects.filter((object) => referencesOf(object).some((key) => keys.has(key)));
}

/** Whether a role lets its holders write resources of this group. */
function grantsWrites(role: KubeObject, group: string): boolean {
  return listAt(role, 'rules').some(
    (rule) =>
      listAt(rule, 'apiGroups').includes(group) &&
      listAt(rule, 'verbs').some((verb) => verb === 'update' || verb === 'patch' || verb === '*'),
  );
}

/** Among `objects`, the workloads whose ServiceAccount may write this resource, and all their bindings. */
function operatorOf({ group, namespace }: Identity, objects: readonly KubeObject[]): KubeObject[] {
  const roles = new Set(objects.filter((object) => grantsWrites(object, group)).map(keyOfObject));
  const bindings = objects.filter(isBinding);
  const inReach = bindings.filter(({ kind, metadata }) => kind !== 'RoleBinding' || metadata.namespace === namespace);
  const named = naming(inReach, roles).flatMap(referencesOf);
  const accounts = new Set(named.filter((key) => key.startsWith('/ServiceAccount/')));
  const workloads = naming(objects.filter(isWorkload), accounts);
  return workloads.length > 0 ? [...workloads, ...naming(bindings, accounts)] : [];
}

/** The workloads, roles and bindings that the set, or another set of its file, renders. */
async function readRenderedParts({ rendered, peers }: PlanContext): Promise<KubeObject[]> {
  const ofFile = await peers.readRendered();
  const others = ofFile.ok ? [...ofFile.value].filter(([key]) => !rendered.has(key)) : [];
  const objects = [...rendered.values().map(({ body }) => body), ...others.map(([, { object }]) => object)];
  return objects.filter((object) => isWorkload(object) || isBinding(object) || listAt(object, 'rules').length > 0);
}

/** Keeps the operator of each remaining resource that has finalizers. `findUsers` then keeps what the operator refers to. */
export async function findOperators(search: GuardContext, candidates: readonly Removal[]): Promise<Map<string, Veto>> {
  const { context, removals } = search;
  const vetoes = new Map<string, Veto>();
  if (!candidates.some(({ live }) => live && (isWorkload(live) || isBinding(live)))) return vetoes;
  const own = removals.filter(
    ({ action, live, isRemembered, plan }) =>
      action === 'stay' && plan && !plan.movesTo && !isRemembered && live && awaitsOperator(live),
  );
  const waiting = [
    ...(await readUnfinalized(search)).map(({ entry, set }) => ({ entry, state: `is still in the set "${set}"` })),
    ...own.map(({ entry }) => ({ entry, state: 'is kept' })),
  ];
  if (waiting.length === 0) return vetoes;

  const candidateKeys = new Set(candidates.map(({ entry }) => keyOf(entry.id)));
  const rendered = await readRenderedParts(context);
  const leaving = removals.flatMap(({ live }) => live ?? []);
  const leavingKeys = new Set(leaving.map(keyOfObject));
  const oneOfEachPlace = new Map(waiting.map((each) => [`${typeOf(each.entry.id)} ${each.entry.id.namespace}`, each]));
  for (const { entry, state } of oneOfEachPlace.values()) {
    const { group } = entry.id;
    // An operator for it is still rendered, perhaps under a new name.
    if (operatorOf(entry.id, rendered).length > 0) continue;
    const known = operatorOf(entry.id, [...rendered, ...leaving]);
    // If no role shows which workload it is, any that leaves along with the CRD may be the operator.
    const plural = context.discovery.serving(entry.id)[0]?.plural ?? '';
    const isDefinitionLeaving = leavingKeys.has(definitionKey(group, plural));
    const suspected = isDefinitionLeaving ? leaving.filter((object) => isWorkload(object) || isBinding(object)) : [];
    const why = `${nameOf(entry.id)} ${state}, and may need it to clear its finalizers`;
    for (const key of (known.length > 0 ? known : suspected).map(keyOfObject)) {
      if (candidateKeys.has(key)) vetoes.set(key, { type: 'needed', why });
    }
  }
  return vetoes;
}

/** Without `wait`, a deleted resource may still be terminating. The remaining objects then stay: one may be its operator. */
export async function findUnfinishedDeletions(
  { cluster }: PlanContext,
  removals: readonly Removal[],
  candidates: readonly Removal[],
): Promise<Map<string, Veto>> {
  const unfinished = removals.filter(({ action, isRemembered }) => action === 'delete' && isRemembered);
  for (const { entry, address, live } of unfinished) {
    const seen = address && (await read(cluster, address, 'metadata'));
    if (!seen || (!isFailedRead(seen) && seen.object?.metadata.uid !== live?.metadata.uid)) continue;
    const why = `${nameOf(entry.id)} is still being deleted, and may need it to clear its finalizers`;
    return new Map(candidates.map((candidate) => [keyOf(candidate.entry.id), { type: 'needed', why }]));
  }
  return new Map();
}
