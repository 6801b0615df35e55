import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere, isWriteTo, once, refusing } from '../support/interference.ts';
import {
  annotated,
  claim,
  configMap,
  deployment,
  namespace,
  object,
  secret,
  widget,
  widgetDefinition,
  within,
} from '../support/manifests.ts';
import { adoptSecret, clearFinalizer, holdFinalizer } from '../support/operator.ts';
import { newFile } from '../support/sets.ts';

const using = (name, settings) => deployment(name, { container: { envFrom: [{ configMapRef: { name: settings } }] } });
const listsPods = ({ path }) => /\/pods\?/.test(path);

test('sets that prune in one namespace share their lists, and each finds its own users', async () => {
  const repo = await newFile();
  const names = Array.from({ length: 20 }, (_, index) => `set-${index}`);
  const setsWith = (more) => Object.fromEntries(names.map((name) => [name, [configMap(name), ...more(name)]]));
  await repo.deploy(setsWith((name) => [configMap(`${name}-old`)]));
  await cluster.apply(repo.here(using('foreign', 'set-3-old')));

  await using proxy = await interfere(() => 'pass');
  const { changes } = await repo.plan(
    setsWith((name) => (name === 'set-0' ? [using('web', 'set-7-old')] : [])),
    proxy.inputs,
  );
  const kept = Object.keys(changes).filter((object) => changes[object] === 'keep');
  expect(kept).toEqual(['set-3 ConfigMap/set-3-old', 'set-7 ConfigMap/set-7-old']);
  expect(Object.values(changes).filter((action) => action === 'delete')).toHaveLength(18);
  expect(proxy.requests.filter(listsPods)).toHaveLength(1);
});

test('a set does not prune by a list that began before its writes had ended', async () => {
  const repo = await newFile();
  const setsWith = (value, more) =>
    Object.fromEntries(['early', 'late'].map((name) => [name, [configMap(name, { value }), ...more(name)]]));
  await repo.deploy(setsWith('1', (name) => [configMap(`${name}-old`)]));

  // A user of the late set's ConfigMap appears while the early set is listing.
  const listed = Promise.withResolvers<void>();
  const used = Promise.withResolvers<void>();
  let isApplying = false;
  await using proxy = await interfere(async (request) => {
    isApplying ||= isWriteTo('early')(request);
    if (isApplying && listsPods(request)) {
      listed.resolve();
      await used.promise;
    }
    if (isWriteTo('late')(request)) {
      await listed.promise;
      await cluster.apply(repo.here(using('foreign', 'late-old')));
      used.resolve();
    }
    return 'pass';
  });
  await repo.deploy(
    setsWith('2', () => []),
    proxy.inputs,
  );
  expect(await repo.live(configMap('early-old'))).toBeUndefined();
  expect(await repo.live(configMap('late-old'))).toBeDefined();
});

test("the apply does not prune by its plan's list", async () => {
  const repo = await newFile();
  await repo.deploy({ shop: [configMap('shop', { value: '1' }), configMap('old')] });
  const startUsing = async () => void (await cluster.apply(repo.here(using('foreign', 'old'))));
  await using proxy = await interfere(once(isWriteTo('shop'), startUsing));
  await repo.deploy({ shop: [configMap('shop', { value: '2' })] }, proxy.inputs);
  expect(await repo.live(configMap('old'))).toBeDefined();
});

const ingressWith = (secretName) =>
  object('networking.k8s.io/v1', 'Ingress', 'web', {
    spec: { tls: [{ secretName }], defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
  });

function renaming(name, needs = {}) {
  return {
    keys: { objects: [secret(name, { key: 'a value' })], needs: needs.keys },
    web: { objects: [ingressWith(name)], needs: needs.web },
  };
}

test.each([
  ['is left out of the run', { sets: 'keys' }, () => 'pass'],
  ['fails', {}, refusing('web')],
])("what another set's live Ingress names stays if that set %s", async (_, inputs, fault) => {
  const repo = await newFile();
  await repo.deploy(renaming('old'));
  await using proxy = await interfere(fault);
  const { objects } = await repo.apply(renaming('new', { web: ['keys'] }), { ...inputs, ...proxy.inputs });
  expect(objects['keys Secret/old'].notes).toEqual([expect.stringMatching(/Ingress .*web still needs it/)]);
  expect(await repo.live(secret('old'))).toBeDefined();

  await repo.deploy();
  expect((await repo.deploy()).changes).toEqual({ 'keys Secret/old': 'delete' });
});

test('it goes at once if that set is applied first', async () => {
  const repo = await newFile();
  await repo.deploy(renaming('old'));
  const plan = await repo.plan(renaming('new', { keys: ['web'] }));
  expect(plan.changes['keys Secret/old']).toBe('delete');
  expect((await repo.deploy()).changes).toEqual(plan.changes);
});

test('a set that is planned again for a lookup keeps what its first plan kept', async () => {
  const repo = await newFile();
  const template = (...objects) => ({
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
    'chart/templates/all.yaml': [
      '# {{ (lookup "v1" "ConfigMap" .Release.Namespace "source").data }}',
      ...objects.map((each) => JSON.stringify(each, null, 1)),
    ].join('\n---\n'),
  });
  repo.files.write(template(configMap('stays'), configMap('used')));
  await repo.deploy({ app: [using('web', 'used')], chart: {} });
  repo.files.write(template(configMap('stays')));
  const plan = await repo.plan({ app: [deployment('web'), configMap('source')], chart: {} });
  expect(plan.changes['chart ConfigMap/used']).toBe('keep');
  expect((await repo.deploy()).changes).toEqual(plan.changes);
});

test.each([
  ['a claim', claim('data'), {}],
  ['a marked object', annotated(configMap('data'), { 'fieldwise/keep': 'true' }), {}],
  ['an object that is not pruned', configMap('data'), { prune: false }],
  ['nothing', configMap('data'), undefined],
])('a Namespace is deleted only if another set keeps nothing in it: %s', async (_, content, settings) => {
  const repo = await newFile();
  const name = `${repo.namespace}-data`;
  const setsWith = (ofBase, ofApp) => ({
    base: { objects: [configMap('base'), ...ofBase], 'allow-delete': 'Namespace' },
    app: { objects: [configMap('app'), ...ofApp], ...settings },
  });
  await repo.deploy(setsWith([namespace(name)], [within(name, content)]));
  const expected = { [`base Namespace/${name}`]: settings ? 'keep' : 'delete' };
  expect((await repo.plan(setsWith([], []))).changes).toMatchObject(expected);
  if (!settings) return;
  expect((await repo.deploy()).changes).toMatchObject(expected);
  // A destroy deletes what `prune: false` has kept.
  if (settings.prune === false) return;
  expect((await repo.destroy(undefined, { sets: '*' })).changes).toMatchObject(expected);
});

test('a resource stays while it owns an object that another set renders', async () => {
  const repo = await newFile();
  const group = `${repo.namespace}.test`;
  const [crd, db] = [widgetDefinition(group, {}), widget(group, 'db', {})];
  await repo.deploy({ base: [crd, db], app: [secret('db', { password: 'of-the-app' })] });
  await adoptSecret(await repo.live(db));
  expect((await repo.deploy({ base: [crd], app: {} })).changes).toEqual({ 'base Widget/db': 'keep' });
  expect((await repo.deploy({ base: [crd], app: [configMap('app')] })).changes).toMatchObject({
    'base Widget/db': 'delete',
  });
});

test('a marked claim keeps its Namespace after its set has ended', async () => {
  const repo = await newFile();
  const name = `${repo.namespace}-data`;
  const data = within(name, annotated(claim('data'), { 'helm.sh/resource-policy': 'keep' }));
  await repo.deploy({ base: { objects: [namespace(name)], 'allow-delete': 'Namespace' }, app: [data] });
  await repo.destroy(undefined, { sets: '*' });
  expect((await repo.destroy(undefined, { sets: '*' })).changes).toEqual({ [`base Namespace/${name}`]: 'keep' });
});

test.each([false, true])(
  'an add-on goes in one change with the resources of a later set (finalizer: %s)',
  async (isHeld) => {
    const repo = await newFile();
    const group = `${repo.namespace}.test`;
    const [crd, db] = [widgetDefinition(group, {}), widget(group, 'db', {})];
    const setsWith = (ofBase, ofApp) => ({
      base: { objects: [configMap('base'), ...ofBase], 'allow-delete': 'CustomResourceDefinition', wait: false },
      app: { objects: [configMap('app'), ...ofApp], needs: ['base'], wait: false },
    });
    await repo.deploy(setsWith([crd, deployment('operator')], [db]));
    if (isHeld) await holdFinalizer(await repo.live(db));
    const { changes } = await repo.deploy(setsWith([], []));
    expect(changes).toMatchObject({
      'base Deployment/operator': isHeld ? 'keep' : 'delete',
      [`base CustomResourceDefinition/widgets.${group}`]: isHeld ? 'keep' : 'delete',
      'app Widget/db': 'delete',
    });
    if (isHeld) await clearFinalizer(await repo.live(db));
    await repo.deploy();
    expect(await repo.live(deployment('operator'))).toBeUndefined();
  },
);

test("a resource that its set does not delete keeps nothing of another set's", async () => {
  const repo = await newFile();
  const group = `${repo.namespace}.test`;
  const [crd, db] = [widgetDefinition(group, {}), widget(group, 'db', {})];
  const setsWith = (ofBase, ofApp) => ({
    base: [configMap('base'), ...ofBase],
    app: { objects: [configMap('app'), ...ofApp], needs: ['base'], prune: false },
  });
  await repo.deploy(setsWith([crd, deployment('portal')], [db]));
  await holdFinalizer(await repo.live(db));
  expect((await repo.deploy(setsWith([], []))).changes).toMatchObject({ 'base Deployment/portal': 'delete' });
});
