import { entriesOf } from '../../model/fields/ownership.ts';
import { dig } from '../../model/json.ts';
import { identityOf, type KubeObject, keyOf, type ManagedFields } from '../../model/object.ts';
import { valueAt } from '../../model/path.ts';
import { type IgnoredField, REPLICAS } from '../../model/policy/ignored-fields.ts';
import type { PlanContext } from '../context.ts';
import { scaledBy, type Target } from '../target.ts';

/** An autoscaler that is in the cluster and not in the render, looked for only if the apply would move the replicas. */
async function findForeignAutoscaler(
  context: PlanContext,
  target: Target,
  live: KubeObject,
  own: readonly ManagedFields[],
): Promise<string | undefined> {
  const wanted = valueAt(target.body, REPLICAS);
  const actual = valueAt(live, REPLICAS);
  if (actual === undefined || wanted === actual) return undefined;
  if (wanted === undefined && !own.some(({ fieldsV1 }) => dig(fieldsV1, 'f:spec', 'f:replicas'))) return undefined;
  const listed = await context.autoscalers(target.id.namespace);
  if (!listed) {
    const scaled = entriesOf(live).some(
      ({ subresource, manager }) => subresource === 'scale' && manager === 'kube-controller-manager',
    );
    return scaled || wanted === undefined ? 'an autoscaler may target it, and they cannot be listed' : undefined;
  }
  // The set's own autoscaler may be about to change or go, so only its manifest counts.
  const isOurs = (key: string): boolean =>
    context.targets.has(key) || (context.options.prune && context.entries.has(key));
  const found = listed.find(
    (hpa) => scaledBy(hpa, target.id.namespace) === target.key && !isOurs(keyOf(identityOf(hpa))),
  );
  return found && `the autoscaler ${found.metadata.name} targets it`;
}

/** The fields that the set leaves alone because of what is in the cluster now, and not because of the repository. */
export async function findAutoscaledFields(
  context: PlanContext,
  target: Target,
  live: KubeObject,
  own: readonly ManagedFields[],
): Promise<IgnoredField[]> {
  const autoscaled = target.autoscaler ? undefined : await findForeignAutoscaler(context, target, live, own);
  return autoscaled ? [{ path: REPLICAS, reason: autoscaled }] : [];
}
