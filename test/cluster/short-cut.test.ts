import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere } from '../support/interference.ts';
import { configMap, deployment, namespace, secret, within } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';

const many = (count, prefix = 'c') => Array.from({ length: count }, (_, index) => configMap(`${prefix}-${index}`));
const reads = (proxy) =>
  proxy.requests.filter(({ method, path }) => method === 'GET' && path.includes('configmaps')).map(({ path }) => path);

test('the short cut and a full dry run give the same plan after every kind of meddling', async () => {
  const set = await newSet();
  const args = deployment('args', { replicas: 2, container: { args: ['a'] } });
  const meddling = [
    [configMap('edited'), (it) => set.edit(it, { data: { key: 'x' } })],
    [configMap('key-removed', { a: '1', b: '2' }), (it) => set.edit(it, { data: { b: null } })],
    [configMap('our-name'), (it) => set.edit(it, { data: { key: 'x' } }, { manager: 'fieldwise/shop' })],
    [configMap('deleted'), (it) => cluster.remove(set.here(it))],
    [
      configMap('remade'),
      (it) =>
        cluster
          .remove(set.here(it))
          .then(() => cluster.apply(set.here({ ...it, data: { key: 'x' } }), { manager: 'fieldwise/shop' })),
    ],
    [
      configMap('wiped'),
      (it) => set.edit(it, { metadata: { managedFields: [{}] } }).then(() => set.edit(it, { data: { key: 'x' } })),
    ],
    [
      configMap('dying'),
      (it) => set.edit(it, { metadata: { finalizers: ['a.test/hold'] } }).then(() => cluster.remove(set.here(it))),
    ],
    [secret('patched', { k: 'v' }), (it) => set.edit(it, { data: { k: btoa('x') } })],
    [deployment('scaled', { replicas: 2 }), (it) => set.edit(it, { spec: { replicas: 5 } }, { subresource: 'scale' })],
    [args, (it) => set.edit(it, [{ op: 'add', path: '/spec/template/spec/containers/0/args/-', value: 'b' }])],
  ];
  const harmless = deployment('annotated');
  await set.deploy([...meddling.map(([manifest]) => manifest), harmless, ...many(20)]);
  for (const [manifest, meddle] of meddling) await meddle(manifest);
  await set.edit(harmless, { metadata: { annotations: { theirs: '1' } } });

  const [quick, full] = [await set.plan(), await set.drift()];
  const unchecked = ({ objects }) => Object.values(objects).map(({ checked: _, ...rest }) => rest);
  expect(unchecked(quick)).toEqual(unchecked(full));
  expect(Object.keys(quick.changes)).toHaveLength(meddling.length);
  expect(Object.values(quick.objects).filter(({ checked }) => checked === 'inventory')).toHaveLength(21);
  expect(quick.report.objects.find(({ id }) => id.name === 'edited').cause).toBe('drift');
});

test('an upgrade asks about, and writes, only what changed', async () => {
  const set = await newSet();
  await set.deploy(many(60));
  await using proxy = await interfere(() => 'pass');
  await set.deploy(many(60).with(7, configMap('c-7', { key: 'new' })), proxy.inputs);
  const touching = proxy.requests.filter(({ path }) => path.includes('configmaps'));
  expect(touching.map(({ method, write }) => `${method}${write ? '!' : ''}`).sort()).toEqual([
    'GET',
    'GET',
    'PATCH',
    'PATCH!',
  ]);
});

test('lists are paged, and given up for single reads where most of the namespace is not ours', async () => {
  const [crowded, paged] = [await newSet(), await newSet()];
  await Promise.all(many(500, 'a-foreign').map((manifest) => cluster.apply(crowded.here(manifest))));
  await crowded.deploy(many(20));
  await using first = await interfere(() => 'pass');
  expect((await crowded.plan(undefined, first.inputs)).changes).toEqual({});
  expect(reads(first).map((path) => path.includes('limit='))).toEqual([true, ...Array(20).fill(false)]);

  await paged.deploy(many(510));
  await Promise.all(many(60, 'a-foreign').map((manifest) => cluster.apply(paged.here(manifest))));
  await using second = await interfere(() => 'pass');
  expect((await paged.drift(undefined, second.inputs)).changes).toEqual({});
  expect(reads(second).map((path) => path.includes('continue='))).toEqual([false, true]);
  // A page has room for all that is wanted, so only the others made it take two.
  expect(reads(second)[0]).toContain('limit=560');
});

test('objects spread over many namespaces are listed across them', async () => {
  const set = await newSet();
  const names = Array.from({ length: 20 }, (_, index) => `${set.namespace}-${index}`);
  const account = (name) =>
    within(name, { apiVersion: 'v1', kind: 'LimitRange', metadata: { name: 'a' }, spec: { limits: [] } });
  await set.deploy(names.flatMap((name) => [namespace(name), account(name)]));
  await using proxy = await interfere(() => 'pass');
  expect((await set.plan(undefined, proxy.inputs)).changes).toEqual({});
  expect(proxy.requests.filter(({ path }) => path.includes('limitranges'))).toHaveLength(1);
});

test('an apply with `only` repairs a list that someone has reordered', async () => {
  const set = await newSet();
  const env = ['A', 'B'].map((name) => ({ name, value: name }));
  const web = deployment('web', { container: { env } });
  await set.deploy([web]);
  const list = '/spec/template/spec/containers/0/env';
  const swap = JSON.stringify([{ op: 'move', from: `${list}/1`, path: `${list}/0` }]);
  await set.kubectl(['patch', 'deployment', 'web', '--type=json', `--patch=${swap}`]);
  expect((await set.drift()).objects['Deployment/web'].action).toBe('update');
  await set.deploy([web], { only: 'Deployment/web' });
  expect((await set.live(web)).spec.template.spec.containers[0].env).toEqual(env);
});
