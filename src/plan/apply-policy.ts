import memoize from 'memoize';
import { healthOf, hookHealthOf } from '../model/health/health.ts';
import { isList } from '../model/json.ts';
import { definitionKey, type KubeObject, keyOf, nameOf, namespaceKey } from '../model/object.ts';
import { isCustomGroup, isFoundation } from '../model/order.ts';
import { contributorTo, whyNotDeletable, whyProtected } from '../model/policy/protection.ts';
import type { PlanContext } from './context.ts';
import type { ApplyPolicy } from './executable-plan.ts';
import { contextForHook } from './former-sets.ts';
import type { HealthRules } from './health-rules.ts';
import { hookClaim, isReplaced } from './hooks.ts';
import { findBlockers } from './object/blockers.ts';
import { preview } from './object/preview.ts';
import { findDependants } from './prune/guards/dependants.ts';
import { applyGuards } from './prune/guards/guards.ts';
import { readOwnSurvivors } from './prune/guards/survivors.ts';
import { userFinder } from './prune/guards/users.ts';
import { kept, pruneActionFor } from './prune/removal.ts';
import { findHookOwnerVeto } from './prune/replacement-guard.ts';
import type { Target } from './target.ts';

const findUsersAmong = userFinder(
  (targets: readonly Target[]) => targets,
  ({ body }) => body,
);

/** The objects that did not exist before the apply. A rollback deletes those too. */
const newKeysOf = memoize(
  async ({ targets, seen }: PlanContext): Promise<ReadonlySet<string>> => {
    const keys = targets.values().map(async (target) => ((await seen(target)).state === 'absent' ? [target.key] : []));
    return new Set((await Promise.all(keys)).flat());
  },
  { cache: new WeakMap() },
);

async function findReasonToKeep(
  context: PlanContext,
  { id, key }: Target,
  live: KubeObject,
  remaining: readonly Target[],
): Promise<string | undefined> {
  const { deletionPolicy, home } = context;
  const claim = whyNotDeletable(live, true, deletionPolicy);
  if (claim) return claim;
  const contributor = contributorTo(live, deletionPolicy);
  if (contributor) return `${contributor} has changed it since`;
  const protection = whyProtected(id, deletionPolicy, live);
  if (protection) return protection;
  if (key === namespaceKey(home)) return "it is the home of the set's inventory";
  if (isFoundation(id) && remaining.length > 0) return 'it may hold objects that could not be undone';
  const [user] = findUsersAmong(remaining, [key]);
  if (user) return `${nameOf(user.id)} could not be undone, and needs it`;
  if (!isCustomGroup(id.group)) return undefined;
  // An operator may have given a new custom resource a claim already, or made it the owner of an older object.
  const survivors = await readOwnSurvivors(context, [live], await newKeysOf(context));
  const veto = (await findDependants({ ...context, survivors }, [live])).get(key);
  return veto?.type === 'unknown' ? `${veto.what} cannot be read` : veto?.why;
}

/** Answers the executor's questions by the same rules that made the plan. */
export function applyPolicyOf(context: PlanContext, healthRules: HealthRules): ApplyPolicy {
  const { deletionPolicy } = context;
  return {
    replan({ plan, target }, written) {
      const plannedRemovals = plan.fields
        .filter(({ op, before }) => op === 'remove' || isList(before))
        .map(({ path }) => path);
      return preview({ ...context, written, plannedRemovals }, target);
    },
    findBlockers: async (message, namespace) => (await findBlockers(context, message, namespace)).map(keyOf),
    healthOf: ({ rules: { hook } }, object) =>
      hook ? hookHealthOf(object, hook.tool) : healthRules(object, healthOf(object)),
    async replacesHookObject(target, live): Promise<boolean> {
      const own = await contextForHook(context, live);
      return isReplaced(target, live, own.deletionPolicy) && !(await findHookOwnerVeto(context, live));
    },
    async deletesHookObject(target, live, hasPassed): Promise<boolean> {
      const isAsked = target.rules.hook?.deletePolicies.includes(hasPassed ? 'hook-succeeded' : 'hook-failed');
      return isAsked === true && !hookClaim(target, live, deletionPolicy) && !(await findHookOwnerVeto(context, live));
    },
    findReasonToKeep: (target, live, remaining) => findReasonToKeep(context, target, live, remaining),
    rejudge(removal, live) {
      const { action, why } = pruneActionFor(removal.entry, live, deletionPolicy);
      return action === 'delete' ? { ...removal, live } : kept({ ...removal, live }, action, why);
    },
    isHandedOver: ({ entry, plan }) => plan?.movesTo !== undefined && context.peers.hasTaken(keyOf(entry.id)),
    isGoneWithDefinition: ({ entry, address }) =>
      context.peers.hasDeleted(definitionKey(entry.id.group, address?.resource.plural ?? '')),
    guard(removals, chosen) {
      const entries = new Set([...chosen].map(({ entry }) => entry));
      return applyGuards({ context, removals, beforeWrites: false, note: () => undefined }, entries);
    },
  };
}
