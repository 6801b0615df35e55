import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { annotated, configMap, object } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';

test('a webhook that the set installs is waited for until it serves', async () => {
  const set = await newSet({ timeout: '60s' });
  let serving = true;
  await using server = createServer({ cert: cluster.ca, key: cluster.serverKey }, async (request, response) => {
    const {
      apiVersion,
      kind,
      request: { uid },
    } = await json(request);
    response.writeHead(serving ? 200 : 503, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify({ apiVersion, kind, response: { uid, allowed: true } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const webhook = {
    name: 'guard.shop.test',
    sideEffects: 'None',
    admissionReviewVersions: ['v1'],
    clientConfig: { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(cluster.ca) },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': set.namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['*'], resources: ['configmaps'] }],
  };
  const configuration = object('admissionregistration.k8s.io/v1', 'ValidatingWebhookConfiguration', set.namespace, {
    webhooks: [webhook],
  });
  await set.deploy([configuration]);
  serving = false;
  const manifests = [configuration, annotated(configMap('guarded'), { 'fieldwise/wave': '1' })];
  await expect
    .poll(async () => (await set.plan(manifests)).objects['ConfigMap/guarded'].checked, { timeout: 10_000 })
    .toBe('none');

  const progress = (line) => {
    serving ||= line.includes('Waiting for a webhook');
  };
  expect((await set.deploy(manifests, {}, { host: { progress } })).states).toEqual({ 'ConfigMap/guarded': 'applied' });
});
