import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Manner, WritableCluster } from '../kube/cluster.ts';
import { fitsItsSecret } from '../kube/inventory.ts';
import { type Lock, lock } from '../kube/lock.ts';
import { type Identity, nameOf, namespaceKey } from '../model/object.ts';
import type { ObjectOutcome, Outcome } from '../model/outcome.ts';
import type { Provenance } from '../model/settings.ts';
import { Stop } from '../model/stop.ts';
import { type Deploy, traceOf } from './deploy.ts';
import { runHooks } from './hooks.ts';
import { type Farewell, prune } from './prune.ts';
import { closingRecord, openingRecord } from './record.ts';
import { rollBack } from './rollback.ts';
import { writeStages } from './stages.ts';
import { writeObject } from './write.ts';

export interface Order extends Pick<Deploy, 'settings' | 'blueprint' | 'signal' | 'objection' | 'progress'> {
  readonly provenance: Provenance;
  readonly lease: number;
  connect(manner: Manner): WritableCluster;
}

type Ending = Pick<Outcome, 'status' | 'reasons'> & { readonly undone?: boolean };

/** How long requests in flight get to come back after a cancellation. GitHub kills the job ten seconds in. */
const LAST_ANSWERS = 1500;

async function finishRename({ cluster, blueprint }: Deploy): Promise<boolean> {
  const replies = blueprint.grounds.inherited.map(({ address, secret }) =>
    cluster.write.delete(address, { uid: secret?.metadata.uid }),
  );
  return (await Promise.all(replies)).every((reply) => reply.ok || reply.status === 404);
}

async function carryOut(deploy: Deploy, farewells: readonly Farewell[]): Promise<Ending> {
  const setback = await writeStages(deploy);
  if (setback) {
    const what = setback === 'error' ? 'The apply failed' : 'Not everything became healthy';
    const { rollback } = deploy.settings;
    if (deploy.signal.aborted || !(rollback === 'on-unhealthy' || (rollback === 'on-error' && setback === 'error'))) {
      return {
        status: 'failed',
        reasons: [`${what}. What was written stays, as rollback is ${rollback}, and nothing was pruned.`],
      };
    }
    await rollBack(deploy);
    const states = [...deploy.traces.values()].map(({ state }) => state);
    const left = states.filter((state) => state === 'not-undone').length;
    if (left > 0)
      return {
        status: 'failed',
        undone: true,
        reasons: [`${what}, and was rolled back except for ${left} object${left === 1 ? '' : 's'}.`],
      };
    if (!states.includes('rolled-back'))
      return { status: 'failed', undone: true, reasons: [`${what}, and nothing was changed.`] };
    return { status: 'rolled-back', undone: true, reasons: [`${what}, and every write was undone.`] };
  }
  const stands = 'The objects that were applied stay, and the next run tries again.';
  if (!(await runHooks(deploy, deploy.blueprint.hooks.post))) {
    return { status: 'failed', reasons: [`A post-hook failed, so nothing was pruned. ${stands}`] };
  }
  if (!(await prune(deploy, farewells)))
    return { status: 'failed', reasons: [`Not everything could be pruned. ${stands}`] };
  if (!(await finishRename(deploy)))
    return { status: 'failed', reasons: [`The earlier name's inventory could not be deleted. ${stands}`] };
  return { status: 'applied', reasons: [] };
}

function inDoubt(id: Identity, message: string | undefined): ObjectOutcome {
  const doubt = 'It was being written when the run stopped, so it may be in either state.';
  return { id, state: 'failed', message: [message, doubt].filter(Boolean).join(' ') };
}

function objectsOf({ traces, blueprint }: Deploy, farewells: readonly Farewell[]): ObjectOutcome[] {
  const planned = new Set(
    [...blueprint.items, ...blueprint.hooks.items]
      .filter(({ plan }) => plan.action !== 'unchanged')
      .map(({ target }) => target.key),
  );
  return [
    ...[...traces.values()].flatMap(({ item, state, health, message, dirty, settled }): ObjectOutcome[] => {
      const { id, key } = item.target;
      if (dirty && state !== 'not-undone') return [inDoubt(id, message)];
      if (!planned.has(key) && !health && !message && item.plan.action === 'unchanged') return [];
      return [{ id, state: settled && state === 'skipped' ? 'applied' : state, health, message }];
    }),
    ...farewells.flatMap(({ removal: { entry, fate, plan }, state, message, dirty }) => {
      if (dirty) return [inDoubt(entry.id, message)];
      return plan && (fate === 'delete' || fate === 'release') ? [{ id: entry.id, state, message }] : [];
    }),
  ];
}

/**
 * Carries out a plan that has passed. It decides nothing itself, and always says where each object was left.
 * Returns nothing, having written nothing, if another run has touched the inventory since the plan read it.
 */
export async function execute(order: Order): Promise<Omit<Outcome, 'unreviewed'> | undefined> {
  const { blueprint, provenance, connect } = order;
  const traces = new Map(
    [...blueprint.items, ...blueprint.hooks.items].map((item) => [item.target.key, traceOf(item)]),
  );
  const farewells = blueprint.removals.map((removal): Farewell => ({ removal, state: 'skipped', gone: false }));
  const unlocked: Deploy = { ...order, traces, written: new Set(), cluster: connect({ signal: order.signal }) };
  const opening = openingRecord(unlocked, provenance);
  if (!fitsItsSecret(opening)) throw new Stop("The set's inventory would not fit in a Secret. Split the set in two.");

  const home = blueprint.grounds.homeIsMissing ? traces.get(namespaceKey(blueprint.scene.home)) : undefined;
  const failedEarly = (reason: string): Omit<Outcome, 'unreviewed'> => ({
    status: order.signal.aborted ? 'cancelled' : 'failed',
    reasons: [reason],
    objects: objectsOf(unlocked, farewells),
  });
  if (home && !(await writeObject(unlocked, home))) {
    return failedEarly(`${nameOf(home.item.target.id)} could not be created.`);
  }
  let held: Lock | undefined;
  try {
    held = await lock(connect({ urgent: true }), blueprint.grounds.stored, opening, order.lease);
  } catch (error) {
    // A Stop is reported as a refusal, which says that nothing was written.
    if (home && error instanceof Stop) return failedEarly(error.message);
    throw error;
  }
  if (!held) return undefined;

  const signal = AbortSignal.any([order.signal, held.lost]);
  const deploy: Deploy = { ...unlocked, signal, cluster: connect({ signal }) };
  const stopped = (signal.aborted ? Promise.resolve() : once(signal, 'abort')).then(() =>
    sleep(LAST_ANSWERS, undefined, { ref: false }),
  );
  const finished = await Promise.race([
    carryOut(deploy, farewells).catch((error: Error): Ending => ({ status: 'failed', reasons: [error.message] })),
    stopped,
  ]);
  let ending: Ending = finished ?? { status: 'failed', reasons: [] };
  if (signal.aborted && ending.status !== 'applied') {
    const why = order.signal.aborted ? 'The run was cancelled' : 'The run could not renew its lock, so it stopped';
    ending = {
      status: order.signal.aborted ? 'cancelled' : 'failed',
      reasons: [`${why}. What was written stays, and the next run completes it.`],
    };
  }

  const objects = objectsOf(deploy, farewells);
  const closing = closingRecord(deploy, opening, farewells, ending.undone === true);
  const fault = await held.release(
    closing && ending.status === 'applied' ? { ...closing, inherits: undefined } : closing,
  );
  if (!fault) return { status: ending.status, reasons: ending.reasons, objects };
  return {
    status: ending.status === 'applied' ? 'failed' : ending.status,
    reasons: [...ending.reasons, fault],
    objects,
  };
}
