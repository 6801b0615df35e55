import type { Outcome } from '../model/outcome.ts';
import type { Deploy } from './deploy.ts';
import { runHooks } from './hooks.ts';
import { type Farewell, prune } from './prune.ts';
import { rollBack } from './rollback.ts';
import { type Setback, writeStages } from './stages.ts';

export interface Ending extends Pick<Outcome, 'status' | 'reasons'> {
  /** A rollback ran to its end. */
  readonly undone?: boolean;
}

export function failure(reason: string): Ending {
  return { status: 'failed', reasons: [reason] };
}

async function finishRename({ cluster, blueprint }: Deploy): Promise<boolean> {
  const replies = blueprint.grounds.inherited.map(({ address, secret }) =>
    cluster.write.delete(address, { uid: secret?.metadata.uid }),
  );
  return (await Promise.all(replies)).every((reply) => reply.ok || reply.status === 404);
}

async function retreat(deploy: Deploy, setback: Setback): Promise<Ending> {
  const what = setback === 'error' ? 'The apply failed' : 'Not everything became healthy';
  const { rollback } = deploy.settings;
  if (deploy.signal.aborted || rollback === 'never' || (rollback === 'on-error' && setback === 'unhealthy')) {
    return failure(`${what}. What was written stays, as rollback is ${rollback}, and nothing was pruned.`);
  }
  await rollBack(deploy);
  const states = [...deploy.traces.values()].map(({ state }) => state);
  const left = states.filter((state) => state === 'not-undone').length;
  const hooked = deploy.traces
    .values()
    .some(({ item, state, settled }) => item.target.rules.hook && state === 'failed' && settled);
  const caveats = hooked ? ['Whatever the failed hook did is not undone.'] : [];
  if (left === 0 && states.includes('rolled-back')) {
    return { status: 'rolled-back', undone: true, reasons: [`${what}, and every write was undone.`, ...caveats] };
  }
  const result =
    left > 0 ? `was rolled back except for ${left} object${left === 1 ? '' : 's'}` : 'no object of the set was changed';
  return { status: 'failed', undone: true, reasons: [`${what}, and ${result}.`, ...caveats] };
}

/** All that happens under the lock. Once the writes and the wait have passed, nothing is rolled back. */
export async function carryOut(deploy: Deploy, farewells: readonly Farewell[]): Promise<Ending> {
  const setback = await writeStages(deploy);
  if (setback) return retreat(deploy, setback);
  const stands = 'The objects that were applied stay, and the next run tries again.';
  if (!(await runHooks(deploy, deploy.blueprint.hooks.post)))
    return failure(`A post-hook failed, so nothing was pruned. ${stands}`);
  if (!(await prune(deploy, farewells))) return failure(`Not everything could be pruned. ${stands}`);
  if (!(await finishRename(deploy))) return failure(`The earlier name's inventory could not be deleted. ${stands}`);
  return { status: 'applied', reasons: [] };
}
