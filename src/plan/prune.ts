import type { Address } from '../kube/cluster.ts';
import type { Discovery } from '../kube/discovery.ts';
import { describe } from '../kube/reply.ts';
import { survey } from '../kube/survey.ts';
import { isCreatorAmong } from '../model/adoption.ts';
import type { Entry } from '../model/inventory.ts';
import { type KubeObject, keyOf, namespaceKey, typeOf } from '../model/object.ts';
import { isFoundation } from '../model/order.ts';
import { entriesOf } from '../model/ownership.ts';
import type { ObjectPlan } from '../model/plan.ts';
import { claimOn, dependencies, type Guard, protectionOf } from '../model/protection.ts';
import { BEYOND_PREVIEW, explain, isBeyondPreview } from './refusal.ts';
import type { Scene } from './scene.ts';
import { blankPlan } from './target.ts';

/**
 * `release`: our `managedFields` entry goes and the content stays. `forget`: it only leaves the inventory.
 * `stay`: nothing happens, and the next plan considers it again.
 */
export type Fate = 'delete' | 'release' | 'forget' | 'stay';

/** An object that has left the render. */
export interface Removal {
  readonly entry: Entry;
  readonly fate: Fate;
  /** Absent if it is already gone. */
  readonly plan?: ObjectPlan;
  readonly address?: Address;
  readonly live?: KubeObject;
}

/** What the live object alone says should become of it, and unless that is deletion, why. */
export function fateOf(entry: Entry, live: KubeObject, guard: Guard): { fate: Fate; why?: string } {
  const own = entriesOf(live).filter(({ manager }) => guard.managers.includes(manager));
  const same = entry.uid === live.metadata.uid;
  if (!same && !entry.pending) return { fate: 'forget', why: 'it is not the object that this set applied' };
  if (own.length === 0) return { fate: 'forget', why: 'this set no longer owns any of its fields' };
  const claim = claimOn(live, entry.created && (same || isCreatorAmong(live, own)), guard);
  if (claim) return { fate: 'release', why: claim };
  const protection = protectionOf(entry.id, guard);
  return protection ? { fate: 'stay', why: protection } : { fate: 'delete' };
}

export function addressOf({ id }: Entry, discovery: Discovery): Address | undefined {
  const [resource] = discovery.serving(id);
  return resource && { resource, namespace: id.namespace, name: id.name };
}

function kept({ entry, address, live }: Omit<Removal, 'fate'>, fate: Fate, why?: string): Removal {
  const notes = [`${fate === 'release' ? 'Released, not deleted' : 'Kept'}: ${why?.replace(/\.$/, '')}.`];
  const plan = { ...blankPlan(entry.id, address?.resource.apiVersion ?? entry.id.group), notes };
  return { entry, address, live, fate, plan: { ...plan, action: 'keep', checked: live ? 'server' : 'none' } };
}

async function judge(scene: Scene, discovery: Discovery, entries: readonly Entry[]): Promise<Removal[]> {
  const addresses = entries.map((entry) => addressOf(entry, discovery));
  const sightings = survey(
    scene.cluster,
    addresses.filter((address) => address !== undefined),
    'whole',
  );
  return Promise.all(
    entries.map(async (entry, index): Promise<Removal> => {
      const address = addresses[index];
      if (discovery.isUnavailable(entry.id.group)) return kept({ entry }, 'stay', 'its API is unavailable');
      const seen = address && (await sightings.get(address));
      // A kind that is not served has no objects today, but its API may come back with them.
      if (!seen) return { entry, fate: 'stay' };
      if (!seen.ok) return kept({ entry, address }, 'stay', `it cannot be read: ${describe(seen)}`);
      const live = seen.object;
      if (!live || live.metadata.deletionTimestamp) return { entry, fate: 'forget' };
      if (!scene.settings.prune) return kept({ entry, address, live }, 'stay', 'prune is off');
      const { fate, why } = fateOf(entry, live, scene.guard);
      return fate === 'delete' ? { entry, address, live, fate } : kept({ entry, address, live }, fate, why);
    }),
  );
}

async function checkDeletion(scene: Scene, removal: Removal): Promise<Removal> {
  const { entry, address, live } = removal;
  if (removal.fate !== 'delete' || !address) return removal;
  const reply = await scene.cluster.dry.delete(address, { uid: live?.metadata.uid });
  const notes = isFoundation(entry.id) ? ['Every object that it holds goes with it, whoever made it.'] : [];
  const plan: ObjectPlan = { ...blankPlan(entry.id, address.resource.apiVersion), action: 'delete', notes };
  if (reply.ok || reply.status === 404) return { ...removal, plan: { ...plan, checked: 'server' } };
  if (await isBeyondPreview(scene, entry.id, reply)) return { ...removal, plan: { ...plan, notes: [BEYOND_PREVIEW] } };
  const error = `It has left the render and cannot be deleted: ${explain(reply, entry.id)}`;
  return { ...removal, plan: { ...plan, action: 'error', error } };
}

/** Decides what becomes of `leaving`, the inventory's entries that a complete render no longer has. */
export async function planRemovals(scene: Scene, discovery: Discovery, leaving: readonly Entry[]): Promise<Removal[]> {
  if (leaving.length === 0) return [];
  const judged = await judge(scene, discovery, leaving);
  const considered = new Set(leaving.map(({ id }) => keyOf(id)));
  const staying = [
    ...scene.rendered.values().map(({ id, address, body }) => ({ id, plural: address.resource.plural, body })),
    ...[
      ...judged.filter(({ plan }) => plan),
      ...[...scene.entries].flatMap(([key, entry]) =>
        considered.has(key) || scene.rendered.has(key) ? [] : { entry, live: undefined },
      ),
    ].map(({ entry: { id }, live }) => ({ id, plural: discovery.serving(id)[0]?.plural, body: live })),
  ];
  const needs = judged.some(
    ({ fate, entry }) => fate === 'delete' && protectionOf(entry.id, { managers: [], allowDelete: [] }),
  )
    ? dependencies(staying).set(namespaceKey(scene.home), "the set's inventory")
    : undefined;
  return Promise.all(
    judged.map(async (found) => {
      const user = found.fate === 'delete' && needs?.get(keyOf(found.entry.id));
      const removal = user ? kept(found, 'stay', `${user} still needs it`) : await checkDeletion(scene, found);
      const isConfiguration = ['ConfigMap', 'Secret'].includes(typeOf(found.entry.id));
      return removal.plan && isConfiguration ? { ...removal, plan: { ...removal.plan, last: found.live } } : removal;
    }),
  );
}
