import type { InventoryEntry } from '../../inventory/inventory.ts';
import type { Address } from '../../kube/cluster.ts';
import { describeFailure } from '../../kube/http/reply.ts';
import type { FailedRead } from '../../kube/read.ts';
import { entriesOf } from '../../model/fields/ownership.ts';
import { type Identity, type KubeObject, typeOf } from '../../model/object.ts';
import type { ObjectPlan } from '../../model/plan.ts';
import { isCreatorAmong } from '../../model/policy/adoption.ts';
import { pruneWaveOf } from '../../model/policy/marks.ts';
import {
  type DeletionPolicy,
  dataWriterOf,
  gitOpsApplierOf,
  NOT_CREATED,
  whyNotDeletable,
  whyProtected,
} from '../../model/policy/protection.ts';
import { keepMarkOf } from '../../model/policy/rules.ts';
import type { PlanOptions } from '../options.ts';
import { blankPlan } from '../target.ts';

/**
 * `release`: our `managedFields` entry goes and the content stays. `forget`: it only leaves the inventory.
 * `stay`: nothing happens, and the next plan considers it again.
 */
export type PruneAction = 'delete' | 'release' | 'forget' | 'stay';

/** An object that has left the render. */
export interface Removal {
  readonly entry: InventoryEntry;
  readonly action: PruneAction;
  /** Absent if there is nothing to tell: it is already gone, or was released earlier. */
  readonly plan?: ObjectPlan;
  readonly address?: Address;
  readonly live?: KubeObject;
  /** Higher waves are pruned first. */
  readonly wave?: number;
  /**
   * It stays in the inventory after its action. Either it is marked to be kept, so its Namespace and CRD must stay
   * too, or `wait` is off and a finalizer delays its deletion.
   */
  readonly isRemembered?: boolean;
  /** It stays only because something names it. */
  readonly inUse?: boolean;
  /** What must be written or deleted before the server lets it be deleted. */
  readonly blockers?: readonly string[];
}

/** What a guard has against a deletion. */
export type Veto =
  | { readonly type: 'needed'; readonly why: string; readonly action?: PruneAction }
  /** `what` could not be read, so the guard cannot tell. */
  | { readonly type: 'unknown'; readonly what: string; readonly read: FailedRead };

/** Why a veto stops the deletion of an object that is to be created again. */
export function reasonToRefuse(veto: Veto | undefined, { isFinalCheck }: PlanOptions): string | undefined {
  if (veto?.type !== 'unknown') return veto?.why;
  // The apply checks again, and its identity may have the right.
  if (veto.read.state === 'forbidden' && !isFinalCheck) return undefined;
  return `${veto.what} cannot be read: ${describeFailure(veto.read.failure).replace(/\.$/, '')}`;
}

/** Appends a `kubectl delete` command, for an object that no input can make prune delete. */
export function withManualRemedy(why: string, id: Identity): string {
  const namespace = id.namespace && ` -n ${id.namespace}`;
  return `${why}. If it should go, run \`kubectl delete ${typeOf(id).toLowerCase()} ${id.name}${namespace}\``;
}

/** What the live object alone says should become of it, and unless that is deletion, why. */
export function pruneActionFor(
  entry: InventoryEntry,
  live: KubeObject,
  policy: DeletionPolicy,
): { action: PruneAction; why?: string } {
  const own = entriesOf(live).filter(({ manager }) => policy.managers.includes(manager));
  const isSame = entry.uid === live.metadata.uid;
  if (!isSame && !entry.pending) {
    const why = 'it is not the object that this set applied, but a replacement or a copy from a backup';
    return { action: 'forget', why: withManualRemedy(why, entry.id) };
  }
  if (own.length === 0) return { action: 'forget', why: 'this set no longer owns any of its fields' };
  const claim = whyNotDeletable(live, entry.created && (isSame || isCreatorAmong(live, own)), policy);
  if (claim) return { action: 'release', why: claim === NOT_CREATED ? withManualRemedy(claim, entry.id) : claim };
  const applier = gitOpsApplierOf(live, policy);
  if (applier) return { action: 'release', why: `${applier} also applies it` };
  const writer = dataWriterOf(live, policy);
  if (writer) return { action: 'release', why: `${writer} has taken it over` };
  const protection = whyProtected(entry.id, policy, live);
  return protection ? { action: 'stay', why: protection } : { action: 'delete' };
}

/** The removal with this action, and a plan that shows it. */
export function withPruneAction(
  { entry, address, live }: Omit<Removal, 'action'>,
  action: PruneAction,
  plan: Partial<ObjectPlan> = {},
): Removal {
  const isConfiguration = entry.id.group === '' && ['ConfigMap', 'Secret'].includes(entry.id.kind);
  return {
    entry,
    address,
    live,
    action,
    wave: pruneWaveOf(live),
    isRemembered: live !== undefined && keepMarkOf(live) !== undefined,
    plan: {
      ...blankPlan(entry.id, address?.resource.apiVersion ?? entry.id.group),
      action: action === 'delete' ? 'delete' : 'keep',
      checked: live ? 'server' : 'none',
      last: isConfiguration ? live : undefined,
      ...plan,
    },
  };
}

export function kept(
  removal: Omit<Removal, 'action'>,
  action: PruneAction,
  why = '',
  plan: Partial<ObjectPlan> = {},
): Removal {
  const note = `${action === 'release' ? 'Released, not deleted' : 'Kept'}: ${why.replace(/\.$/, '')}.`;
  return withPruneAction(removal, action, { notes: [note], ...plan });
}

/** Whether the object will still be in the cluster after this run. */
export function remains({ action, plan, live }: Removal): boolean {
  return action !== 'delete' && (plan ?? live) !== undefined;
}

/** Whether later runs go on protecting the object. A marked one is released, and remembered. */
export function isStillProtected(removal: Removal): boolean {
  return remains(removal) && (removal.action === 'stay' || removal.isRemembered === true);
}

/** Whether a later run could still delete the object, or must see it go. A destroyed set keeps its inventory for that. */
export function keepsInventory({ action, plan, isRemembered }: Removal): boolean {
  return action === 'stay' ? plan !== undefined : action === 'delete' && isRemembered === true;
}
