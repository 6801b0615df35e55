import { phaseOf } from '../../../model/hook.ts';
import { type Identity, identityOf, type KubeObject, keyOf, nameOf } from '../../../model/object.ts';
import {
  accountOfToken,
  canBeNamed,
  canBeNamedByPod,
  canName,
  requiredReferencesOf,
  whyPodsAreNotReplaced,
} from '../../../model/references.ts';
import type { PlanContext } from '../../context.ts';
import type { Target } from '../../target.ts';
import { isStillProtected, type Removal, remains, type Veto } from '../removal.ts';
import { isWithinReach, readUsersInOtherSets } from './other-sets.ts';
import { type Causes, ownerTracer } from './owners.ts';
import { readRunning } from './running.ts';
import type { SharedReader } from './shared-reads.ts';
import { foundUser, readLiveUsers, type User } from './users.ts';

/* The guard for what another object names, such as a workload's Secrets or an Ingress's Services. */

export interface GuardContext extends Pick<SharedReader, 'isForPlan'> {
  readonly context: PlanContext;
  /** Everything that has left the render, with its action so far. */
  readonly removals: readonly Removal[];
  /** The writes are still to come, so the Pods that they replace do not count. */
  readonly beforeWrites: boolean;
  note(sentence: string): void;
}

/** A target as this run leaves it. If its Pods are not replaced, its live state counts too. */
async function readStates(context: PlanContext, target: Target): Promise<KubeObject[]> {
  const { hook } = target.rules;
  if (hook) return hook.events.some(phaseOf) ? [target.body] : [];
  if (!context.targets.has(target.key)) return [target.body];
  const { live, write } = await context.planned(target);
  const result = write?.expected ?? target.body;
  const isLiveInUse = live && (whyPodsAreNotReplaced(result) || target.rules.createOnly);
  return isLiveInUse ? [result, live] : [result];
}

/** The set's own objects that may name one in `namespaces`. */
async function readSetUsers({ context, removals }: GuardContext, namespaces: ReadonlySet<string>): Promise<User[]> {
  const targets = [...context.rendered.values()].filter(({ id, body }) => canName(id) || accountOfToken(body));
  const states = Promise.all(targets.map((target) => readStates(context, target)));

  // For an object that this run does not write, the live state counts, and not the manifest.
  const byKey = new Map(removals.map((removal) => [keyOf(removal.entry.id), removal]));
  const unwritten = [...context.entries].flatMap(([key, entry]) => {
    const removal = byKey.get(key);
    const stays = removal ? remains(removal) : !context.targets.has(key);
    const mayName = canName(entry.id) && isWithinReach(entry.id.namespace, namespaces);
    return stays && mayName ? [{ entry, live: removal?.live }] : [];
  });
  const unread = unwritten.filter(({ live }) => !live).map(({ entry }) => entry);
  const [written, read] = await Promise.all([states, readLiveUsers(context, unread)]);
  const others = unwritten.flatMap(({ entry, live }) => (live ? foundUser(live) : (read.get(entry) ?? [])));
  const tokens = removals.filter(isStillProtected).flatMap(({ live }) => (live && accountOfToken(live) ? live : []));
  return [...[...written.flat(), ...tokens].map(foundUser), ...others];
}

/** An object that may be named. */
interface Candidate {
  readonly id: Identity;
  readonly live?: KubeObject;
}

/** A veto for each of `candidates` that something still names, or might name. */
export function findUsers(search: GuardContext, candidates: readonly Removal[]): Promise<Map<string, Veto>> {
  const named = candidates.map(({ entry, live }) => ({ id: entry.id, live }));
  return searchUsers(search, named);
}

/**
 * The same for the Secrets and ConfigMaps that the custom resources among `toDelete` own. A user does not count if its
 * owners lead to what is being deleted, as those of the Pods that an operator runs for the resource do.
 */
export function findSurvivingUsers(
  search: GuardContext,
  owned: readonly KubeObject[],
  toDelete: readonly KubeObject[],
): Promise<Map<string, Veto>> {
  const named = owned.map((object) => ({ id: identityOf(object) }));
  const otherDeletions = search.removals.flatMap(({ action, live }) => (action === 'delete' && live) || []);
  return searchUsers(search, named, ownerTracer(search.context, [...toDelete, ...otherDeletions]));
}

/** What a user has against the deletion of what it names. `causes` is what would delete the user too, if anything. */
function vetoOfUser(user: KubeObject, causes: Causes | undefined): Veto | undefined {
  const name = nameOf(identityOf(user));
  if (!causes) return { type: 'needed', why: `${name} still needs it` };
  const veto = causes.unread[0]?.veto;
  return veto?.type === 'unknown' ? { ...veto, what: `the owners of ${name}, which uses what it owns` } : veto;
}

async function searchUsers(
  search: GuardContext,
  candidates: readonly Candidate[],
  traceOwners?: (user: KubeObject) => Promise<Causes | undefined>,
): Promise<Map<string, Veto>> {
  const named = new Map(candidates.filter(({ id }) => canBeNamed(id)).map((each) => [keyOf(each.id), each]));
  const vetoes = new Map<string, Veto>();
  if (named.size === 0) return vetoes;

  const keys = [...named.keys()];
  const ids = [...named.values()].map(({ id }) => id);
  const namespaces = new Set(ids.map(({ namespace }) => namespace));
  const searched = new Set(ids.filter(canBeNamedByPod).map(({ namespace }) => namespace));
  const groups = await Promise.all([
    readSetUsers(search, namespaces),
    readUsersInOtherSets(search, keys, namespaces),
    ...[...searched].map((namespace) => readRunning(search, namespace, keys)),
  ]);

  const users = groups.flat();
  for (const user of users) {
    if (user.state !== 'found') continue;
    for (const key of requiredReferencesOf(user.object)) {
      const candidate = named.get(key);
      if (!candidate || vetoes.get(key)?.type === 'needed') continue;
      const veto = vetoOfUser(user.object, await traceOwners?.(user.object));
      if (!veto) continue;
      vetoes.set(key, veto);
      // A kept object can name others. For example, a ServiceAccount names its pull Secret.
      if (candidate.live) users.push(foundUser(candidate.live));
    }
  }
  for (const user of users) {
    if (user.state === 'found') continue;
    for (const id of ids) {
      const isInReach = !id.namespace || !user.namespace || id.namespace === user.namespace;
      if (isInReach && !vetoes.has(keyOf(id))) vetoes.set(keyOf(id), { type: 'unknown', what: user.what, read: user });
    }
  }
  return vetoes;
}
