import pMap from 'p-map';
import { CRD, typeOf } from '../model/object.ts';
import { isFoundation, stagesOf, tierOf } from '../model/order.ts';
import { type Deploy, PARALLEL, type Trace } from './deploy.ts';
import { runHooks } from './hooks.ts';
import { recheck } from './recheck.ts';
import { awaitHealth } from './wait.ts';
import { writeObject } from './write.ts';

/** Why a deploy does not stand: a write or a pre-hook failed, or the wait did. */
export type Setback = 'error' | 'unhealthy';

/** Works on the traces side by side. After a failure, nothing more begins. */
async function together(
  deploy: Deploy,
  traces: readonly Trace[],
  work: (trace: Trace) => Promise<boolean>,
): Promise<boolean> {
  let passing = true;
  await pMap(
    traces,
    async (trace) => {
      if (passing && !deploy.signal.aborted && !(await work(trace))) passing = false;
    },
    PARALLEL,
  );
  return passing && !deploy.signal.aborted;
}

const isDue = ({ item, settled }: Trace): boolean => item.write !== undefined && !settled;

function writeAll(deploy: Deploy, traces: readonly Trace[]): Promise<boolean> {
  return together(deploy, traces.filter(isDue), (trace) => writeObject(deploy, trace));
}

/** What this run changed, and what an earlier run changed and never saw healthy. */
export function owesHealth({ blueprint }: Deploy, { item, made, transitions, health }: Trace): boolean {
  const entry = blueprint.grounds.entries.get(item.target.key);
  const changed =
    made !== undefined ||
    transitions.some(
      ({ before, after }) => before.metadata.generation !== after.metadata.generation || item.plan.action === 'update',
    );
  return item.target.rules.wait && !health && (changed || entry?.unhealthy === true || entry?.pending === true);
}

/** Namespaces and CRDs, the pre-hooks, and then each wave by kind, waiting for its health before the next. */
export async function writeStages(deploy: Deploy): Promise<Setback | undefined> {
  const traces = [...deploy.traces.values()].filter(({ item }) => !item.target.rules.hook);
  const { foundation = [], rest = [] } = Object.groupBy(traces, ({ item }) =>
    isFoundation(item.target.id) ? 'foundation' : 'rest',
  );
  deploy.tally('Applying', traces.filter(isDue).length);

  if (!(await writeAll(deploy, foundation))) return 'error';
  const definitions = foundation.filter(({ item, state }) => state === 'applied' && typeOf(item.target.id) === CRD);
  if (!(await awaitHealth(deploy, definitions))) return 'error';
  // What only a stand-in could check gets its own dry run now, before anything else is written.
  const unproven = rest.filter(({ item }) => item.awaits === 'prerequisite');
  if (!(await together(deploy, unproven, (trace) => recheck(deploy, trace, { patient: false })))) return 'error';
  if (!(await runHooks(deploy, deploy.blueprint.hooks.pre))) return 'error';

  const waves = stagesOf(rest, ({ item }) => item.target.rules.wave);
  for (const wave of waves.length > 0 ? waves : [[]]) {
    for (const stage of stagesOf(wave, ({ item }) => tierOf(item.target.id, item.target.body))) {
      if (!(await writeAll(deploy, stage))) return 'error';
    }
    const awaited = [...foundation, ...wave].filter((trace) => owesHealth(deploy, trace));
    if (!(await awaitHealth(deploy, awaited))) return 'unhealthy';
  }
  return undefined;
}
