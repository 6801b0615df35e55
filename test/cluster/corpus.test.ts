import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runAction } from '../support/action.ts';
import { connect } from '../support/client.ts';
import { startControlPlane } from '../support/control-plane.ts';

const corpus = process.env.FIELDWISE_CORPUS;

/** These manifests name their own namespaces and cluster-wide objects, so each story gets an empty cluster. */
async function story(inputs) {
  const plane = await startControlPlane();
  const kubeconfig = connect(plane).kubeconfigText('admin');
  async function on(event, path, more = {}) {
    const result = await runAction({
      cwd: corpus,
      event,
      inputs: { kubeconfig, wait: false, path, ...inputs, ...more },
    });
    const counts = Object.groupBy(result.plan.objects, ({ action }) => action);
    return { ...result, counts: Object.fromEntries(Object.entries(counts).map(([key, all]) => [key, all.length])) };
  }
  return { on, [Symbol.asyncDispose]: () => plane.stop() };
}

describe.runIf(corpus)('real manifests', () => {
  test('microservices-demo: a plan, the merge, and then no changes', async () => {
    await using demo = await story({ name: 'boutique', namespace: 'boutique', 'create-namespace': true });
    const path = join('microservices-demo', 'kustomize');
    expect(await demo.on('pull_request', path)).toMatchObject({ code: 0, counts: { create: 36 } });
    expect((await demo.on('push', path)).code).toBe(0);
    expect(await demo.on('schedule', path)).toMatchObject({ code: 0, counts: { unchanged: 35 } });
  });

  test('kube-prometheus: all 130 objects in one apply, the upgrade, and then no changes', async () => {
    await using stack = await story({ name: 'monitoring', namespace: 'monitoring' });
    const [old, next] = ['v0.17.0', 'v0.18.0'].map((version) => join('kube-prometheus', version));
    const first = await stack.on('pull_request', old);
    expect(first).toMatchObject({ code: 0, counts: { create: 130 } });
    expect(first.plan.objects.filter(({ checked }) => checked === 'none')).toEqual([]);
    expect((await stack.on('push', old)).code).toBe(0);
    expect(await stack.on('schedule', old)).toMatchObject({ code: 0, counts: { unchanged: 130 } });

    const upgrade = await stack.on('pull_request', next);
    expect(upgrade.code).toBe(0);
    expect(upgrade.comment.length).toBeLessThanOrEqual(30_000);
    for (const { name, action } of upgrade.plan.objects)
      if (action !== 'unchanged') expect(upgrade.comment).toContain(name);
    expect((await stack.on('push', next)).code).toBe(0);
    expect((await stack.on('pull_request', next)).outputs['has-changes']).toBe('false');
    expect((await stack.on('schedule', next)).code).toBe(0);
  }, 240_000);

  test('ingress-nginx: the upgrade needs its Jobs re-created, and every other diff still shows', async () => {
    await using ingress = await story({ name: 'ingress', namespace: 'ingress-nginx' });
    const [old, next] = ['v1.14.5.yaml', 'v1.15.1.yaml'].map((file) => join('ingress-nginx', file));
    expect((await ingress.on('push', old)).code).toBe(0);
    expect(await ingress.on('pull_request', next)).toMatchObject({ code: 1, counts: { error: 2, update: 16 } });
    expect(await ingress.on('push', next, { recreate: 'Job/*' })).toMatchObject({ code: 0, counts: { recreate: 2 } });
    expect((await ingress.on('schedule', next)).code).toBe(0);
  });
});
