import { identityOf, type KubeObject, keyOf } from '../../model/object.ts';
import { isCustomGroup } from '../../model/order.ts';
import type { PlanContext } from '../context.ts';
import { findDependants } from './guards/dependants.ts';
import { findSurvivingUsers } from './guards/in-use.ts';
import { joinSurvivors, readFileSurvivors, readOwnSurvivors } from './guards/survivors.ts';
import { reasonToRefuse } from './removal.ts';

/* Prune's guard for what an object owns, where that object is deleted although it is still rendered. */

/** Only custom resources are checked, since they may own claims and Secrets. Other hooks need no request. */
export async function findHookOwnerVeto(context: PlanContext, live: KubeObject): Promise<string | undefined> {
  const id = identityOf(live);
  if (!isCustomGroup(id.group)) return undefined;
  const search = { context, removals: [], beforeWrites: true, note: () => undefined };
  const survivors = await readOwnSurvivors(context, [live], new Set([keyOf(id)]));
  const vetoes = await findDependants(
    { ...context, survivors, findUsers: (owned) => findSurvivingUsers(search, owned, [live]) },
    [live],
  );
  return reasonToRefuse(vetoes.get(keyOf(id)), context.options);
}

/** The operator generates its Secrets and ConfigMaps again for the new object, so their users do not count. */
export async function findRecreationOwnerVeto(context: PlanContext, live: KubeObject): Promise<string | undefined> {
  const key = keyOf(identityOf(live));
  const rendered = await Promise.all([
    readOwnSurvivors(context, [live], new Set([key])),
    readFileSurvivors(context, [live]),
  ]);
  const vetoes = await findDependants({ ...context, survivors: joinSurvivors(rendered) }, [live]);
  return reasonToRefuse(vetoes.get(key), context.options);
}
