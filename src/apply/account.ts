import type { Identity } from '../model/object.ts';
import type { ObjectOutcome } from '../model/outcome.ts';
import type { Deploy } from './deploy.ts';
import type { Farewell } from './prune.ts';

function inDoubt(id: Identity, message: string | undefined): ObjectOutcome {
  const doubt = 'It was being written when the run stopped, so it may be in either state.';
  return { id, state: 'failed', message: [message, doubt].filter(Boolean).join(' ') };
}

/** Where each object stands that the plan would change, or that was waited for. */
export function accountOf({ traces, blueprint }: Deploy, farewells: readonly Farewell[]): ObjectOutcome[] {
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
