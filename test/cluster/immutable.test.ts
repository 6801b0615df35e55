import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import {
  annotated,
  claim,
  configMap,
  deployment,
  job,
  object,
  secret,
  service,
  widget,
  widgetDefinition,
} from '../support/manifests.ts';
import { newSet, pathsOf } from '../support/set.ts';

const RBAC = 'rbac.authorization.k8s.io';
const migrate = (image) => job('a', { container: { image } });
const binding = (name) => object(`${RBAC}/v1`, 'RoleBinding', 'a', { roleRef: { apiGroup: RBAC, kind: 'Role', name } });
const stateful = (serviceName) => ({ ...deployment('a', { serviceName }), kind: 'StatefulSet' });
const selecting = (app) =>
  deployment('a', { selector: { matchLabels: { app } }, template: deployment(app).spec.template });

test.each([
  ["a Job's image", migrate('run:1'), migrate('run:2'), 'change .spec.template.spec.containers[name="run"].image'],
  ["a Deployment's selector", selecting('a'), selecting('b'), 'change .spec.selector.matchLabels.app'],
  ['a Service made headless', service('a'), service('a', { clusterIP: 'None' }), 'change .spec.clusterIP'],
  ["a StatefulSet's service", stateful('a'), stateful('b'), 'change .spec.serviceName'],
  [
    'an immutable ConfigMap',
    configMap('a', { k: '1' }, { immutable: true }),
    configMap('a', { k: '2' }, { immutable: true }),
    'change .data.k',
  ],
  ["a Secret's type", secret('a', { k: '1' }), secret('a', { k: '1' }, { type: 'x/y' }), 'change .type'],
  ['a roleRef', binding('one'), binding('two'), 'change .roleRef.name'],
])('%s is an error that names recreate, or a re-creation', async (_, old, next, path) => {
  const set = await newSet();
  await set.deploy([old, configMap('other')]);
  const { uid } = (await set.live(old)).metadata;
  const label = `${old.kind}/a`;
  const refused = await set.apply([next, configMap('other', { key: 'new' })]);
  expect(refused.objects[label].error).toContain(`add ${label} to the recreate input`);
  expect(pathsOf(refused.objects[label])).toContain(path);
  expect(refused.objects[label].fields.length).toBeLessThan(4);
  expect([refused.status, refused.changes['ConfigMap/other']]).toEqual(['refused', 'update']);

  expect((await set.deploy(undefined, { recreate: `${old.kind}/*` })).changes[label]).toBe('recreate');
  expect((await set.live(old)).metadata.uid).not.toBe(uid);
  expect((await set.drift()).changes).toEqual({});
});

test("a CRD's own rule of immutability is recognised, whatever its wording", async () => {
  const set = await newSet();
  const group = `${set.namespace}.test`;
  const crd = widgetDefinition(group, {
    zone: { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'no way' }] },
  });
  await set.deploy([crd, widget(group, 'w', { zone: 'a' })]);
  const next = annotated(widget(group, 'w', { zone: 'b' }), { 'fieldwise/recreate': 'true' });
  expect((await set.deploy([crd, next])).changes).toEqual({ 'Widget/w': 'recreate' });
});

test('an invalid manifest is never re-created', async () => {
  const set = await newSet({ recreate: '*/*' });
  await set.deploy([migrate('run:1')]);
  const { error } = (await set.apply([migrate('')])).objects['Job/a'];
  expect(error).toContain('image: Required value');
  expect(error).not.toContain('recreate');
  expect(await set.live(migrate(''))).toBeDefined();
});

test("another manager's leftovers are not taken for an immutable field", async () => {
  const set = await newSet({ recreate: '*/*' });
  const probed = (readinessProbe) => deployment('web', { container: { readinessProbe } });
  await set.deploy([probed({ tcpSocket: { port: 80 } })]);
  await set.edit(probed(), [
    { op: 'add', path: '/spec/template/spec/containers/0/readinessProbe/periodSeconds', value: 3 },
  ]);
  const { action, error } = (await set.plan([probed(undefined)])).objects['Deployment/web'];
  expect([action, error]).toEqual(['error', expect.stringContaining('kubectl-edit')]);
});

test('a protected kind needs allow-delete too, and keep holds even then', async () => {
  const set = await newSet({ recreate: '*/*' });
  await set.deploy([claim('data')]);
  const next = claim('data', { accessModes: ['ReadWriteMany'] });
  const [label, allowed] = ['PersistentVolumeClaim/data', { 'allow-delete': 'PersistentVolumeClaim' }];
  expect((await set.plan([next])).objects[label].error).toContain('allow-delete: PersistentVolumeClaim');
  expect((await set.plan([next], allowed)).changes[label]).toBe('recreate');
  await set.edit(next, { metadata: { annotations: { 'fieldwise/keep': 'true' } } });
  expect((await set.plan([next], allowed)).objects[label].error).toContain('fieldwise/keep');
});

test("someone else's object is not re-created", async () => {
  const set = await newSet({ recreate: '*/*' });
  await cluster.apply(set.here(migrate('run:1')), { manager: 'other' });
  expect((await set.plan([migrate('run:2')])).objects['Job/a'].error).toContain('did not create it');
});
