import { cluster } from './cluster.ts';
import { startFaultProxy } from './proxy.ts';

/** A fault proxy, with the inputs that send a run through it. */
export async function interfere(decide, options = {}) {
  const proxy = await startFaultProxy(cluster, decide, options);
  return Object.assign(proxy, { inputs: { kubeconfig: cluster.kubeconfigText('admin', { server: proxy.url }) } });
}

export const isWriteTo = (name: string) => (request) =>
  request.write && new RegExp(`/${name}(\\?|$)`).test(request.path);

/** Runs `act` just before the first request that `matches`. What it returns is that request's fault. */
export function once(matches, act) {
  let done = false;
  return async (request) => {
    if (done || !matches(request)) return 'pass';
    done = true;
    return act(request);
  };
}

/** Refuses every real write of one object, as an admission policy that ignores dry runs would. */
export const refusing = (name: string) => (request) =>
  isWriteTo(name)(request) ? { status: 403, message: 'denied at the last moment' } : 'pass';
