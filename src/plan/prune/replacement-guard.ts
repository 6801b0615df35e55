import { identityOf, type KubeObject, keyOf } from '../../model/object.ts';
import { isCustomGroup } from '../../model/order.ts';
import type { PlanContext } from '../context.ts';
import { findDependants } from './guards/dependants.ts';
import { findSurvivingUsers } from './guards/in-use.ts';
import { readOwnSurvivors } from './guards/survivors.ts';
import { reasonToRefuse } from './removal.ts';

/* Prune's guard for what an object owns, where that object is deleted although it is still rendered. */

/** `usersIn` is the set as the search for the users of what it owns is to see it. */
async function findOwnerVeto(
  context: PlanContext,
  live: KubeObject,
  usersIn: PlanContext,
): Promise<string | undefined> {
  const key = keyOf(identityOf(live));
  const search = { context: usersIn, removals: [], beforeWrites: true, note: () => undefined };
  const survivors = await readOwnSurvivors(context, [live], new Set([key]));
  const vetoes = await findDependants(
    { ...context, survivors, findUsers: (owned) => findSurvivingUsers(search, owned, [live]) },
    [live],
  );
  return reasonToRefuse(vetoes.get(key), context.options);
}

/** Only custom resources are checked, since they may own claims and Secrets. Other hooks need no request. */
export async function findHookOwnerVeto(context: PlanContext, live: KubeObject): Promise<string | undefined> {
  return isCustomGroup(identityOf(live).group) ? findOwnerVeto(context, live, context) : undefined;
}

/** The other previews may be waiting for this one. So their objects count as their manifests and as they are now. */
export function findRecreationOwnerVeto(context: PlanContext, live: KubeObject): Promise<string | undefined> {
  const key = keyOf(identityOf(live));
  const withoutIt = <T>(map: ReadonlyMap<string, T>): Map<string, T> =>
    new Map(map.entries().filter(([other]) => other !== key));
  const others = { rendered: withoutIt(context.rendered), entries: withoutIt(context.entries), targets: new Map() };
  return findOwnerVeto(context, live, { ...context, ...others });
}
