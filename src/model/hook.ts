import { type Identity, type KubeObject, typeOf } from './object.ts';
import { ARGO_HOOK, annotation, words } from './policy/marks.ts';

export interface Hook {
  readonly tool: 'helm' | 'argo';
  /** As its tool names them: `pre-install`, `PreSync`. */
  readonly events: readonly string[];
  /** Helm's weight, or Argo CD's wave. */
  readonly weight: number;
  /** In Helm's spelling. */
  readonly deletePolicies: readonly string[];
}

/** Before the set's objects are written, along with one wave of them, or once they are healthy. */
export type HookPhase = 'pre' | 'sync' | 'post';

const ARGO_EVENTS = ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'PreDelete', 'PostDelete', 'Skip'];
const POLICIES = ['before-hook-creation', 'hook-succeeded', 'hook-failed'];
const PHASES = new Map<string, HookPhase>([
  ['pre-install', 'pre'],
  ['pre-upgrade', 'pre'],
  ['PreSync', 'pre'],
  ['Sync', 'sync'],
  ['post-install', 'post'],
  ['post-upgrade', 'post'],
  ['PostSync', 'post'],
]);

/** Nothing for an event that never happens here, such as a test or a deletion. */
export function phaseOf(event: string): HookPhase | undefined {
  return PHASES.get(event);
}

function argoEvents(object: KubeObject): string[] {
  const known = (word: string): string => ARGO_EVENTS.find((event) => event.toLowerCase() === word) ?? word;
  return words(annotation(object, ARGO_HOOK))
    .map(known)
    .filter((event) => event !== 'Skip');
}

/** Where an object has the hooks of both tools, Helm's win in a chart. Elsewhere Argo CD's do, as in Argo CD. */
export function hookOf(object: KubeObject, fromChart = false): Hook | undefined {
  const helm = words(annotation(object, 'helm.sh/hook'));
  const argo = fromChart && helm.length > 0 ? [] : argoEvents(object);
  if (helm.length + argo.length === 0) return undefined;

  const isArgo = argo.length > 0;
  const argoPolicies = isArgo ? words(annotation(object, `${ARGO_HOOK}-delete-policy`)) : [];
  const policies = [
    ...POLICIES.filter((policy) => argoPolicies.includes(policy.replaceAll('-', ''))),
    ...words(annotation(object, 'helm.sh/hook-delete-policy')),
  ];
  const wave = isArgo ? annotation(object, 'argocd.argoproj.io/sync-wave') : undefined;
  return {
    tool: isArgo ? 'argo' : 'helm',
    events: isArgo ? argo : helm,
    // In both tools, a weight that is no integer counts as zero.
    weight: Math.trunc(Number(wave ?? annotation(object, 'helm.sh/hook-weight'))) || 0,
    deletePolicies: policies.length > 0 ? policies : ['before-hook-creation'],
  };
}

/** Whether an object of this kind does its work once, and must be created again to repeat it. */
export function runsToAnEnd(id: Identity): boolean {
  return ['Job.batch', 'Pod', 'Workflow.argoproj.io'].includes(typeOf(id));
}
