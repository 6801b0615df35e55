import { setTimeout as sleep } from 'node:timers/promises';
import { cluster } from './cluster.ts';

const now = () => new Date().toISOString().replace(/\.\d+/, '');
const conditions = (types, extra = {}) => types.map((type) => ({ type, status: 'True', ...extra }));

/** Statuses as controllers write them. */
export const completed = () => ({
  startTime: now(),
  completionTime: now(),
  succeeded: 1,
  conditions: conditions(['SuccessCriteriaMet', 'Complete']),
});
export const jobFailed = () => ({
  startTime: now(),
  failed: 1,
  conditions: conditions(['FailureTarget', 'Failed'], { reason: 'BackoffLimitExceeded' }),
});
export function available({ metadata, spec: { replicas } }) {
  const counts = { replicas, updatedReplicas: replicas, readyReplicas: replicas, availableReplicas: replicas };
  return { observedGeneration: metadata.generation, ...counts, conditions: [] };
}

export const setStatus = (live, status) =>
  cluster.patch(live, { status }, { manager: 'kube-controller-manager', subresource: 'status' });

/** Stands in for a controller and a node: calls `react` once for each new object, or generation, of a kind. */
export function controller(namespace: string, apiVersion: string, kind: string, react) {
  const seen = new Set<string>();
  let running = true;
  const loop = (async () => {
    for (; running; await sleep(30)) {
      for (const item of await cluster.list(apiVersion, kind, namespace)) {
        const version = `${item.metadata.uid} ${item.metadata.generation}`;
        if (!seen.has(version) && seen.add(version)) await react({ apiVersion, kind, ...item });
      }
    }
  })();
  return {
    async [Symbol.asyncDispose]() {
      running = false;
      await loop;
    },
  };
}
