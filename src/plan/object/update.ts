import { type Operation, setOwners } from '../../kube/cluster.ts';
import {
  describeFailure,
  type Failure,
  fieldCauses,
  isConversionFailure,
  isMalformed,
  type Reply,
} from '../../kube/http/reply.ts';
import { pinnedReplacement, readIfOnlyStatusMoved, sendPinned } from '../../kube/pin.ts';
import { asNew } from '../../model/body.ts';
import { isStamp } from '../../model/fields/admission.ts';
import { diff } from '../../model/fields/diff.ts';
import { withoutDryRunArtifacts } from '../../model/fields/dry-run-artifacts.ts';
import { orphanedMembers } from '../../model/fields/granular.ts';
import { emptiedBy } from '../../model/fields/merge.ts';
import { appliedBy, entriesOf, fieldsOutside, isApplier, pathsOf, withFields } from '../../model/fields/ownership.ts';
import { remerged } from '../../model/fields/remerge.ts';
import { schemaOf } from '../../model/fields/schema.ts';
import { equal, isMap } from '../../model/json.ts';
import type { KubeObject, ManagedFields } from '../../model/object.ts';
import { isCustomGroup } from '../../model/order.ts';
import { pointerTo, printPath, startsWith } from '../../model/path.ts';
import type { FieldChange, ObjectPlan } from '../../model/plan.ts';
import { whyPodsAreNotReplaced } from '../../model/references.ts';
import type { PlanContext } from '../context.ts';
import type { Target } from '../target.ts';
import { findConflicts, removalNotes } from './conflicts.ts';
import { plannedCreation } from './create.ts';
import { explainStaleVersion } from './dropped-versions.ts';
import { type DryRun, warningsOf } from './dry-run.ts';
import { findSameNameConflicts, scaledToZero } from './hidden-conflicts.ts';
import {
  failedObject,
  isUntouched,
  type PlannedObject,
  type Prerequisites,
  planOf,
  untouchedObject,
} from './planned-object.ts';
import { findRecreationVeto, isImmutableChange, previewSuccessor, whyNotRecreate } from './recreate.ts';
import { explainRefusal, findDeferral } from './refusal.ts';
import { breaksLastingRule, findChangingDefinition } from './schema-change.ts';
import { checkAgainstNewDefinition } from './stand-in.ts';
import { mayBeCustom, prepareUpdate, type UpdateRequest } from './update-request.ts';

/** An object that exists, and the update that the set would send for it. */
interface Existing {
  readonly context: PlanContext;
  readonly target: Target;
  readonly live: KubeObject;
  readonly request: UpdateRequest;
}

const EMULATED =
  'Removing its old fields takes a patch before the apply. A dry run cannot combine the two, so the server checked only the expected result.';

function mergedLocally({ request }: Existing): KubeObject {
  return request.merge(request.body).merged;
}

function changesTo({ live, request }: Existing, result: KubeObject, from = live): FieldChange[] {
  if (equal(from, result)) return [];
  const fields = diff(from, withoutDryRunArtifacts(result, from, request.body), [
    ...entriesOf(live),
    ...entriesOf(result),
  ]);
  const real = fields.filter(({ path, after }) => path[1] !== 'generateName' || after !== '');
  const owned = new Set(real.length > 0 ? pathsOf(entriesOf(live)).map(printPath) : []);
  const marked = real.map(
    (field): FieldChange => (isStamp(field, request.body, owned) ? { ...field, admitted: true } : field),
  );
  // A webhook renews its timestamp on every write, so that alone is no reason to write.
  return marked.every(({ admitted }) => admitted) ? [] : marked;
}

function keepsOwnership({ context, live, request }: Existing, result: KubeObject): boolean {
  const before = appliedBy(live, context.cluster.manager);
  const after = appliedBy(result, context.cluster.manager);
  const held = (entry: ManagedFields | undefined): string[] => [
    entry?.apiVersion ?? '',
    ...fieldsOutside(entry, request.ignoredPaths).map(printPath),
  ];
  return request.prepare.length === 0 && (equal(before, after) || equal(held(before), held(after)));
}

function rolloutNotes(result: KubeObject, fields: readonly FieldChange[]): string[] {
  const why = fields.some(({ path }) => startsWith(path, ['spec', 'template'])) && whyPodsAreNotReplaced(result);
  return why ? [`Not all of its Pods get this change, as ${why}. They go on running the old version.`] : [];
}

/** Plans an update to `result`. If that came from the server, its `managedFields` show who loses which field. */
async function planUpdate(
  existing: Existing,
  result: KubeObject,
  isFromServer: boolean,
  plan: Partial<ObjectPlan>,
  { awaits, blockers }: Prerequisites = {},
): Promise<PlannedObject> {
  const { context, target, live, request } = existing;
  const fields = changesTo(existing, result);
  const found = await findConflicts(context.cluster, target, live, request, isFromServer ? result : undefined, result);
  if (!found.ok) return failedObject(target, describeFailure(found.error), {}, live);
  const reported = found.value;
  const conflicts = [
    ...reported,
    ...scaledToZero(live, fields),
    ...(await findSameNameConflicts(context, target, live, fields)),
  ];
  const removals = isFromServer && fields.length > 0 ? removalNotes(live, result, request.others, reported) : [];
  const notes = [...request.notes, ...removals, ...rolloutNotes(result, fields), ...(plan.notes ?? [])];
  const changed = fields.length + reported.length > 0 || plan.checked === 'none';
  const { body, prepare, ignoredPaths, created, dependsOnCluster, movesFrom } = request;
  const needsNoWrite = !changed && isFromServer && keepsOwnership(existing, result);
  return {
    target,
    live,
    created,
    dependsOnCluster,
    awaits,
    blockers,
    plan: planOf(target, { ...plan, action: changed ? 'update' : 'unchanged', fields, conflicts, notes, movesFrom }),
    write: needsNoWrite ? undefined : { prepare, body, ignoredPaths: () => ignoredPaths, expected: result },
  };
}

async function planRecreation(existing: Existing, failure: Failure): Promise<PlannedObject> {
  const { context, target, live, request } = existing;
  const successor = await previewSuccessor(context, target);
  const fields = successor ? changesTo(existing, successor, asNew(live)) : changesTo(existing, mergedLocally(existing));
  const found = await findConflicts(context.cluster, target, live, request, undefined, successor ?? request.body);
  if (!found.ok) return failedObject(target, describeFailure(found.error), {}, live);
  const reported = found.value;
  const { movesFrom } = request;
  const plan = { checked: 'partial', fields, conflicts: reported, notes: request.notes, movesFrom } as const;
  const veto =
    whyNotRecreate(context, target, live, request.created) ?? (await findRecreationVeto(context, target, live));
  if (veto) return failedObject(target, `${describeFailure(failure)} ${veto}`, plan, live);
  const deletion = await context.cluster.dry.delete(target.address, { uid: live.metadata.uid });
  const deferral = deletion.ok ? undefined : await findDeferral(context, target, deletion);
  if (!deletion.ok && !deferral) return failedObject(target, explainRefusal(deletion, target.id), plan, live);
  const notes = [`It is deleted and created again: ${describeFailure(failure)}`];
  const { write } = plannedCreation(target, plan);
  return { target, live, write, created: true, plan: planOf(target, { ...plan, action: 'recreate', notes }) };
}

async function planRefusal(existing: Existing, failure: Failure): Promise<PlannedObject> {
  const { context, target, live, request } = existing;
  const deferral = await findDeferral(context, target, failure);
  if (deferral) {
    const entry = context.entries.get(target.key);
    if (isUntouched(target, entry, live, context.cluster.manager)) return untouchedObject(target, entry, live);
    return planUpdate(existing, mergedLocally(existing), false, { checked: 'none', notes: [deferral.note] }, deferral);
  }
  const stale = explainStaleVersion(live, failure, context.cluster.manager);
  if (stale) return failedObject(target, stale, {}, live);
  if (fieldCauses(failure).length === 0) return failedObject(target, explainRefusal(failure, target.id), {}, live);
  if (await isImmutableChange(context, target, live, failure)) return planRecreation(existing, failure);
  const managers = [...new Set(request.others.filter((entry) => !entry.subresource).map((entry) => entry.manager))];
  const hint = managers.length > 0 ? ` The live object also keeps the fields of ${managers.join(', ')}.` : '';
  return failedObject(target, describeFailure(failure) + hint, { checked: 'server' }, live);
}

/**
 * When an apply removes the last member of a map or a list, the server makes it null or drops it, even if the manifest
 * has it. For a built-in kind that means empty, but not for a custom one. So a patch empties it first. The set also gives
 * up the members: a default could put them back, and the apply would then remove them again.
 */
function withEmptying({ context, target, live, request }: Existing): UpdateRequest {
  if (!mayBeCustom(target)) return request;
  const { merged, stale } = request.merge(request.body);
  const emptied = emptiedBy(merged, stale).filter(({ path }) => path[0] !== 'metadata');
  if (emptied.length === 0) return request;
  const paths = emptied.map(({ path }) => path);
  const maps = emptied.flatMap(({ path, value }) => (isMap(value) ? [path] : []));
  const owners = (request.owners ?? entriesOf(live)).flatMap((entry) =>
    isApplier(entry, context.cluster.manager) ? withFields(entry, [...fieldsOutside(entry, paths), ...maps]) : entry,
  );
  const emptying = emptied.map(({ path, value }): Operation => ({ op: 'replace', path: pointerTo(live, path), value }));
  return { ...request, owners, removesMore: true, prepare: [...request.prepare, setOwners(owners), ...emptying] };
}

/** Whether the dry run saw a later version than the read, which differs only in its status. */
async function isStatusBetween({ context, target, live }: Existing, result: KubeObject): Promise<boolean> {
  const isLater = Number(result.metadata.resourceVersion) > Number(live.metadata.resourceVersion);
  return isLater && (await readIfOnlyStatusMoved(context.cluster, target.address, live)) !== undefined;
}

/** Whether the new CRD will refuse the update just as the installed one has. */
function staysRefused(existing: Existing, crd: PlannedObject, reply: Reply): boolean {
  return !reply.ok && breaksLastingRule(crd, existing.live, mergedLocally(existing), reply);
}

/** The result of the update, with its lists and maps merged as the new CRD says. */
function byNewDefinition({ live, request }: Existing, crd: PlannedObject, result: KubeObject): KubeObject {
  const [before, after] = [crd.live, crd.target.body].map((version) => schemaOf(version, live.apiVersion));
  return remerged({ live, body: request.body, others: request.others, result }, before, after);
}

/** Previews an object that exists. Returns nothing if it has changed since it was read. */
export async function previewUpdate(
  context: PlanContext,
  target: Target,
  live: KubeObject,
  ask: (body: KubeObject) => Promise<DryRun>,
): Promise<PlannedObject | undefined> {
  const prepared = await prepareUpdate(context, target, live);
  const { body, reply: direct } = await ask(prepared.body);
  const { cluster, plannedRemovals = [] } = context;
  const entry = context.entries.get(target.key);
  const wasFilled = entry?.filled === true && entry.uid === live.metadata.uid;
  const orphans =
    direct.ok && isCustomGroup(target.id.group)
      ? orphanedMembers({ live, body, result: direct.object, manager: cluster.manager, wasFilled, plannedRemovals })
      : [];
  const complete = orphans.length > 0 ? await prepareUpdate(context, target, live, orphans) : prepared;
  const request = withEmptying({ context, target, live, request: { ...complete, body } });
  const existing = { context, target, live, request };

  // A dry run of the apply would not see the patch that comes before it. So the merge is made here, and sent whole.
  const emulated = request.removesMore && (direct.ok || direct.status === 422);
  const replace = (current: KubeObject): Promise<Reply> =>
    cluster.dry.patch(target.address, pinnedReplacement(current, mergedLocally(existing)));
  const reply = emulated ? await sendPinned(cluster, target.address, live, replace) : direct;
  if (reply.status === 409) return undefined;
  const hasMoved = reply.ok && reply.object.metadata.resourceVersion !== live.metadata.resourceVersion;
  if (hasMoved && !(await isStatusBetween(existing, reply.object))) return undefined;

  const isInvalid =
    !reply.ok && !isConversionFailure(reply) && (isMalformed(reply) || [400, 404, 422].includes(reply.status));
  const result = (): KubeObject => (reply.ok ? reply.object : mergedLocally(existing));
  const needsCheck = (): boolean => (reply.ok ? changesTo(existing, reply.object).length > 0 : isInvalid);
  const standIn = await checkAgainstNewDefinition(context, target, () => (needsCheck() ? result() : undefined), live);
  const crd = standIn && (await findChangingDefinition(context, target));
  if (crd && !staysRefused(existing, crd, reply)) {
    const { error, ...verdict } = standIn;
    return error
      ? failedObject(target, error, verdict, live)
      : planUpdate(existing, byNewDefinition(existing, crd, result()), reply.ok, verdict, { awaits: 'prerequisite' });
  }
  if (!reply.ok) return planRefusal(existing, reply);
  return planUpdate(existing, reply.object, true, {
    checked: emulated ? 'partial' : 'server',
    notes: [...(emulated ? [EMULATED] : []), ...warningsOf(reply)],
  });
}
