import { expect, test, vi } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere, isWriteTo, once } from '../support/interference.ts';
import {
  annotated,
  claim,
  configMap,
  deployment,
  job,
  object,
  secret,
  widget,
  widgetDefinition,
} from '../support/manifests.ts';
import {
  adoptSecret,
  clearFinalizer,
  holdFinalizer,
  ownClaim,
  reportReady,
  startOperator,
} from '../support/operator.ts';
import { managersOf, newSet } from '../support/set.ts';

const stays = configMap('stays');
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });
const using = (name, spec = {}) => deployment('web', { container: { envFrom: [{ configMapRef: { name } }] }, ...spec });
const statefulSet = (manifest) => ({ ...manifest, kind: 'StatefulSet' });

/** A set with a CRD of its own, and an operator for it. */
async function withOperator(reconcile, inputs = {}) {
  const set = await newSet({ wait: true, ...inputs });
  const group = `${set.namespace}.test`;
  const crd = widgetDefinition(group, { size: { type: 'integer' }, secretName: { type: 'string' } });
  const operator = startOperator({ apiVersion: `${group}/v1`, kind: 'Widget', namespace: set.namespace, reconcile });
  return { ...set, ...operator, crd, widget: (name, spec = {}) => widget(group, name, spec) };
}

test.concurrent('a renamed resource that owns a claim stays until allow-delete', async () => {
  await using set = await withOperator((db) => ownClaim(db).then(() => reportReady(db)));
  await set.deploy([set.crd, set.widget('old')]);
  const renamed = await set.deploy([set.crd, set.widget('new')]);
  expect(renamed.changes).toEqual({ 'Widget/new': 'create', 'Widget/old': 'keep' });
  expect(renamed.objects['Widget/old'].notes[0]).toMatch(/old-data.*allow-delete: PersistentVolumeClaim/);
  expect(await set.live(set.widget('old'))).toBeDefined();
  const allowed = await set.deploy(undefined, { 'allow-delete': 'PersistentVolumeClaim' });
  expect(allowed.changes).toEqual({ 'Widget/old': 'delete' });
});

test.concurrent('a resource that owns a claim through another object stays, in a prune and in a rollback', async () => {
  const reconcile = async (db) => {
    const {
      apiVersion,
      kind,
      metadata: { name, uid, namespace },
    } = db;
    const ownerReferences = [{ apiVersion, kind, name, uid }];
    await ownClaim(await cluster.apply(configMap(name, {}, { metadata: { namespace, ownerReferences } })));
    await reportReady(db, { ready: name !== 'broken' });
  };
  await using set = await withOperator(reconcile, { rollback: 'on-unhealthy' });
  await set.deploy([set.crd, set.widget('db')]);
  expect((await set.deploy([set.crd, stays])).changes['Widget/db']).toBe('keep');
  const failed = await set.apply([set.crd, stays, set.widget('broken')], { timeout: '5s' });
  expect(failed.outcomes['Widget/broken']).toMatchObject({
    state: 'not-undone',
    message: expect.stringContaining('broken-data'),
  });
});

test.concurrent('a rollback keeps a new resource that has become the owner of an older object', async () => {
  const reconcile = (db) => adoptSecret(db, 'older').then(() => reportReady(db, { ready: false }));
  await using set = await withOperator(reconcile, { rollback: 'on-unhealthy' });
  const older = secret('older', { password: 'from-before-the-run' });
  await set.deploy([set.crd, older]);
  const failed = await set.apply([set.crd, older, set.widget('db')], { timeout: '3s' });
  expect(failed.outcomes['Widget/db']).toMatchObject({
    state: 'not-undone',
    message: expect.stringContaining('older'),
  });
});

test.concurrent.for([{}, { secretName: 'db' }])(
  'a Secret that an operator adopts during the wait is released (%j)',
  async (spec) => {
    await using set = await withOperator((external) => adoptSecret(external, 'db').then(() => reportReady(external)));
    await set.deploy([set.crd, secret('db', { password: 'not-to-be-lost' })]);
    const result = await set.deploy([set.crd, set.widget('external', spec)]);
    expect(managersOf(await set.live(secret('db', {})))).toEqual(['operator']);
    expect([result.changes['Secret/db'], result.report.counts.deleted]).toEqual(['keep', 0]);
    expect(result.text).toContain('Released, not deleted: Widget external has taken it over');
    expect((await set.plan()).changes).toEqual({});
  },
);

test.concurrent('a Secret that a workload of the set still names is kept, until it does not', async () => {
  const set = await newSet({ wait: true });
  const web = deployment('web', { pod: { volumes: [{ name: 'tls', secret: { secretName: 'tls' } }] } });
  await set.deploy([web, secret('tls', { key: 'a-private-key' })]);
  expect((await set.deploy([web])).objects['Secret/tls'].notes).toEqual([
    `Kept: Deployment ${set.namespace}/web still needs it.`,
  ]);
  expect((await set.deploy([deployment('web')])).changes['Secret/tls']).toBe('delete');
  expect(await set.live(secret('tls', {}))).toBeUndefined();
});

test.concurrent.for([
  ['a paused Deployment', (name) => using(name), (name) => using(name, { paused: true })],
  [
    'a StatefulSet with a partition',
    (name) => statefulSet(using(name, { replicas: 2 })),
    (name) => statefulSet(using(name, { replicas: 2, updateStrategy: { rollingUpdate: { partition: 1 } } })),
  ],
])('a renamed ConfigMap stays under %s for as long as its Pods do', async ([, rolling, holding]) => {
  const set = await newSet({ wait: true });
  await set.deploy([configMap('old'), rolling('old')]);
  expect((await set.deploy([configMap('new'), holding('new')])).changes['ConfigMap/old']).toBe('keep');
  expect((await set.deploy()).objects['ConfigMap/old'].notes[0]).toMatch(/Pod .* still needs it/);
  const resumed = { ...rolling('new') };
  if (resumed.kind === 'StatefulSet') resumed.spec.updateStrategy = { rollingUpdate: { partition: 0 } };
  await set.deploy([configMap('new'), resumed]);
  expect(await set.live(configMap('old'))).toBeUndefined();
});

test.concurrent('the Pods that a run replaces or deletes do not keep what they name', async () => {
  const set = await newSet({ wait: true });
  await set.deploy([stays, configMap('old'), using('old')]);
  expect((await set.deploy([stays, configMap('new'), using('new')])).states['ConfigMap/old']).toBe('applied');
  expect((await set.deploy([stays])).states).toEqual({ 'Deployment/web': 'applied', 'ConfigMap/new': 'applied' });
});

test.concurrent.for([
  ['Pod', object('v1', 'Pod', 'late', { spec: using('shared').spec.template.spec })],
  ['Job', job('late', { suspend: true, container: { envFrom: [{ configMapRef: { name: 'shared' } }] } })],
])("the apply looks again, and keeps what someone else's new %s names", async ([kind, user]) => {
  const set = await newSet({ wait: true });
  await set.deploy([stays, configMap('shared')]);
  await eventually(async () => expect(await set.live(object('v1', 'ServiceAccount', 'default'))).toBeDefined());
  await using proxy = await interfere(once(isWriteTo('stays'), () => cluster.apply(set.here(user)).then(() => 'pass')));
  const result = await set.deploy([configMap('stays', { key: 'new' })], proxy.inputs);
  expect(result.text).toContain(`Kept: ${kind} ${set.namespace}/late still needs it`);
  expect(result.text).not.toContain('1 deleted');
  await cluster.remove(set.here(user));
  await set.deploy();
  expect(await set.live(configMap('shared'))).toBeUndefined();
});

test.concurrent('a finalizer that never clears fails the prune, and keeps the operator and the record', async () => {
  await using set = await withOperator((db) => holdFinalizer(db).then(() => reportReady(db)));
  const operator = deployment('operator');
  await set.deploy([set.crd, operator, set.widget('db')]);
  const stuck = await set.apply([set.crd], { timeout: '2s' });
  expect([stuck.status, stuck.states]).toEqual(['failed', { 'Widget/db': 'failed', 'Deployment/operator': 'skipped' }]);
  expect(stuck.outcomes['Widget/db'].message).toContain('test.example.com/cleanup');
  expect(stuck.text).toContain('2 not deleted');
  expect(await set.live(operator)).toBeDefined();
  expect((await set.drift()).changes).toEqual({ 'Widget/db': 'delete', 'Deployment/operator': 'delete' });

  const progress = (line) => line.includes('deletion') && set.live(set.widget('db')).then(clearFinalizer);
  await set.deploy(undefined, {}, { host: { progress } });
  expect([await set.live(operator), (await set.inventory()).objects.length]).toEqual([undefined, 1]);
});

test.concurrent('a claim that a running Pod mounts stays, even with allow-delete', async () => {
  const set = await newSet({ wait: true, 'allow-delete': 'PersistentVolumeClaim' });
  await set.deploy([stays, annotated(claim('data'), { 'fieldwise/wait': 'false' })]);
  const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }];
  await cluster.apply(set.here(deployment('other', { pod: { volumes } })));
  await eventually(async () => expect(await cluster.list('v1', 'Pod', set.namespace)).toHaveLength(1));
  expect((await set.deploy([stays], { timeout: '5s' })).changes).toEqual({ 'PersistentVolumeClaim/data': 'keep' });
});

test.concurrent('a removed serviceAccountName is shown and removed, and its account is then pruned', async () => {
  const set = await newSet({ wait: true });
  await set.deploy([object('v1', 'ServiceAccount', 'own'), deployment('web', { pod: { serviceAccountName: 'own' } })]);
  const { objects, states } = await set.deploy([deployment('web')]);
  expect(objects['Deployment/web'].fields).toContainEqual({
    path: '.spec.template.spec.serviceAccountName',
    op: 'remove',
    before: 'own',
  });
  expect((await set.live(deployment('web'))).spec.template.spec).not.toHaveProperty('serviceAccountName');
  expect([states['ServiceAccount/own'], (await set.drift()).changes]).toEqual(['applied', {}]);
});
