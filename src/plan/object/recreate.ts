import type { V1CustomResourceDefinition } from '@kubernetes/client-node';
import { CREATE_ONLY } from '../../kube/cluster.ts';
import { type Cause, describeFailure, type Failure, fieldCauses } from '../../kube/http/reply.ts';
import { pinnedReplacement, sendPinned } from '../../kube/pin.ts';
import { asNew } from '../../model/body.ts';
import { allocationsOf } from '../../model/fields/dry-run-artifacts.ts';
import { get, listAt, textAt } from '../../model/json.ts';
import { as } from '../../model/kinds.ts';
import { CRD, type KubeObject, typeOf, withMetadata } from '../../model/object.ts';
import { whyNotDeletable, whyProtected } from '../../model/policy/protection.ts';
import type { PlanContext } from '../context.ts';
import { findRecreationOwnerVeto } from '../prune/replacement-guard.ts';
import type { Target } from '../target.ts';
import { dryRun } from './dry-run.ts';

/** Why the manifest could not be created once `live` is gone. The server validates a create before it checks the name. */
export async function dryRunAsNew(
  { cluster }: PlanContext,
  target: Target,
  live: KubeObject,
): Promise<Failure | undefined> {
  const reply = await cluster.dry.create(target.address, target.body);
  if (reply.ok || reply.reason === 'AlreadyExists') return undefined;
  // The old object still uses its quota, and an old Service its ports and addresses. Deleting it frees them.
  if (reply.status === 403 && reply.message.includes('exceeded quota')) return undefined;
  const held = typeOf(target.id) === 'Service' ? allocationsOf(live) : [];
  const isHeld = (text: string): boolean =>
    /already allocated/.test(text) && held.some((value) => text.includes(value));
  const causes = fieldCauses(reply);
  return causes.length > 0 && causes.every(({ message }) => isHeld(message)) ? undefined : reply;
}

/**
 * Whether an update was refused only because a field is immutable. If the manifest would pass as a full replacement,
 * the cause is something else: fields that other managers left behind.
 */
export async function isImmutableChange(
  context: PlanContext,
  target: Target,
  live: KubeObject,
  failure: Failure,
): Promise<boolean> {
  const { cluster } = context;
  const { uid, finalizers } = live.metadata;
  const replacement = withMetadata(target.body, { uid, finalizers });
  const [createFailure, replaced] = await Promise.all([
    dryRunAsNew(context, target, live),
    sendPinned(cluster, target.address, live, (current) =>
      cluster.dry.patch(target.address, pinnedReplacement(current, replacement)),
    ),
  ]);
  // The replacement may fail for a reason of its own, such as dropping an operator's field that may not be dropped.
  const rule = ({ field, message }: Cause): string => `${field} ${message.split(': ').at(-1)}`;
  const broken = new Set(replaced.ok ? [] : fieldCauses(replaced).map(rule));
  return !createFailure && fieldCauses(failure).some((cause) => broken.has(rule(cause)));
}

/** The manifest with the server's defaults, from a dry run under a name that is free. */
export async function previewSuccessor(
  { cluster }: PlanContext,
  { address, body }: Target,
): Promise<KubeObject | undefined> {
  const name = `${address.name.slice(0, -5).replace(/\W+$/, '')}x7q9z`;
  const { reply } = await dryRun(cluster, { ...address, name }, withMetadata(body, { name, ...CREATE_ONLY }));
  return reply.ok ? withMetadata(asNew(reply.object), { name: address.name }) : undefined;
}

/** The advice for a CRD that drops a version in which resources may still be stored. */
function adviseOnStoredVersions({ id, body }: Target, live: KubeObject): string | undefined {
  if (typeOf(id) !== CRD) return undefined;
  const versions = listAt(body, 'spec', 'versions').map((version) => textAt(version, 'name'));
  const stored = as<V1CustomResourceDefinition>(live).status?.storedVersions ?? [];
  const dropped = stored.filter((version) => !versions.includes(version)).join(', ');
  if (!dropped) return undefined;
  const storage = listAt(body, 'spec', 'versions').find((version) => get(version, 'storage'));
  const patch = JSON.stringify({ status: { storedVersions: [textAt(storage, 'name')] } });
  return (
    `Keep ${dropped} in the manifest, with storage: false. To drop it later, first apply that and write every resource again, ` +
    `with \`kubectl get ${id.name} -A -o json | kubectl replace -f -\`. ` +
    `Then run \`kubectl patch crd ${id.name} --subresource status --type merge -p '${patch}'\`.`
  );
}

/** Why an immutable change may not be made by deleting and creating, as the rest of an error message. */
export function whyNotRecreate(
  { deletionPolicy }: PlanContext,
  target: Target,
  live: KubeObject,
  created: boolean,
): string | undefined {
  const { id, rules } = target;
  const claim = whyNotDeletable(live, created, deletionPolicy);
  const protection = whyProtected(id, deletionPolicy, live);
  if (rules.recreate && !claim && !protection) return undefined;
  // Deleting a CRD deletes all of its resources, so that is never the advice where there is another way.
  const migration = adviseOnStoredVersions(target, live);
  if (migration) return migration;
  if (claim) return `It cannot be changed in place, and recreate does not apply, as ${claim}.`;
  if (rules.recreate) return `It cannot be changed in place, and recreate is not enough: ${protection}.`;
  const how = `add ${id.kind}/${id.name} to the recreate input, or annotate it fieldwise/recreate: "true"`;
  return `It cannot be changed in place. To delete it and create it again, ${how}${protection ? `; ${protection}` : ''}.`;
}

/** Why the guards of prune forbid deleting the object in order to create it again, as the rest of an error message. */
export async function findRecreationVeto(
  context: PlanContext,
  { id }: Target,
  live: KubeObject,
): Promise<string | undefined> {
  const [reason, holder] = await Promise.all([findRecreationOwnerVeto(context, live), context.holderOf(id)]);
  const start = 'It cannot be changed in place, and recreate is not enough:';
  if (holder.state === 'found')
    return `${start} the set of this name in the namespace ${holder.namespace} also applies it.`;
  if (holder.state === 'failed')
    return `${start} the sets of this name cannot be listed: ${describeFailure(holder.failure)}`;
  return reason && `${start} ${reason}.`;
}
