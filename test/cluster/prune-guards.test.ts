import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere } from '../support/interference.ts';
import {
  annotated,
  configMap,
  deployment,
  job,
  namespace,
  object,
  secret,
  service,
  widget,
  widgetDefinition,
} from '../support/manifests.ts';
import { adoptSecret, clearFinalizer, holdFinalizer, ownClaim } from '../support/operator.ts';
import { command, managersOf, newSet } from '../support/set.ts';

const RBAC = 'rbac.authorization.k8s.io';
const stays = configMap('stays');
const usingSecret = (name) => ({ container: { envFrom: [{ secretRef: { name } }] } });
const account = (name) => object('v1', 'ServiceAccount', name);
const role = (name, rules = []) => object(`${RBAC}/v1`, 'Role', name, { rules });
const binding = (name) =>
  object(`${RBAC}/v1`, 'RoleBinding', name, {
    roleRef: { apiGroup: RBAC, kind: 'Role', name },
    subjects: [{ kind: 'ServiceAccount', name }],
  });

/** A set with a CRD of its own, and one resource of it. */
async function newSetWithResource(inputs = {}) {
  const set = await newSet(inputs);
  const group = `${set.namespace}.test`;
  return { ...set, group, crd: widgetDefinition(group, {}), db: widget(group, 'db', {}) };
}

test('a resource stays while a Secret that it owns is named or marked, and not for its own Pods', async () => {
  const set = await newSetWithResource();
  const web = deployment('web', usingSecret('db'));
  await set.deploy([set.crd, set.db, web]);
  const generated = await adoptSecret(await set.live(set.db));
  const { ownerReferences } = generated.metadata;
  const operated = deployment('operated', usingSecret('db'));
  await cluster.apply(set.here({ ...operated, metadata: { name: 'operated', ownerReferences } }));

  expect((await set.deploy([set.crd, web])).objects['Widget/db'].notes[0]).toMatch(/Secret .*db, and Deployment .*web/);
  await set.edit(generated, { metadata: { annotations: { 'helm.sh/resource-policy': 'keep' } } });
  expect((await set.deploy([set.crd, stays])).objects['Widget/db'].notes[0]).toContain('helm.sh/resource-policy');
  await set.edit(generated, { metadata: { annotations: null } });
  expect((await set.deploy()).changes).toEqual({ 'Widget/db': 'delete' });
});

/** A Pod that uses the Secret `db`, and that `owner` runs. */
function podOf({ apiVersion, kind, metadata: { name, uid } }) {
  const spec = { containers: [{ name: 'app', image: 'app:1', ...usingSecret('db').container }] };
  return object('v1', 'Pod', 'user', { metadata: { ownerReferences: [{ apiVersion, kind, name, uid }] }, spec });
}

test('a resource stays while the Pod of another one uses its Secret, and goes together with that one', async () => {
  const set = await newSetWithResource();
  const app = widget(set.group, 'app', {});
  await set.deploy([set.crd, set.db, app, account('default')]);
  await adoptSecret(await set.live(set.db));
  const between = await adoptSecret(await set.live(app), 'between');
  await cluster.apply(set.here(podOf(between)));
  const rest = [set.crd, account('default')];

  expect((await set.deploy([...rest, app])).objects['Widget/db'].notes[0]).toMatch(/Secret .*db, and Pod .*user/);
  await set.edit(between, { metadata: { labels: { 'fieldwise/keep': 'true' } } });
  expect((await set.deploy(rest)).changes).toEqual({ 'Widget/db': 'keep', 'Widget/app': 'keep' });
  await set.edit(between, { metadata: { labels: null } });
  expect((await set.deploy()).changes).toEqual({ 'Widget/db': 'delete', 'Widget/app': 'delete' });
});

test('without wait, a resource stays while a Pod that is yet to be replaced uses its Secret', async () => {
  const set = await newSetWithResource();
  const web = deployment('web', usingSecret('db'));
  await set.deploy([set.crd, set.db, web, account('default')]);
  await adoptSecret(await set.live(set.db));
  await cluster.apply(set.here(podOf(await set.live(web))));

  expect((await set.plan([set.crd, deployment('web'), account('default')])).changes['Widget/db']).toBe('delete');
  await set.deploy();
  expect(await set.live(set.db)).toBeDefined();
  await set.kubectl(['delete', 'pod', 'user']);
  expect((await set.deploy()).changes).toEqual({ 'Widget/db': 'delete' });
});

test('what is named only as optional is deleted', async () => {
  const set = await newSet();
  const envFrom = ['overrides', 'both'].map((name) => ({ configMapRef: { name, optional: true } }));
  const volumes = [
    { name: 'extra', secret: { secretName: 'extra', optional: true } },
    { name: 'both', configMap: { name: 'both' } },
  ];
  const web = deployment('web', { container: { envFrom }, pod: { volumes } });
  await set.deploy([web, configMap('overrides'), configMap('both'), secret('extra', { key: 'some-value' })]);
  expect((await set.deploy([web])).changes).toEqual({
    'ConfigMap/overrides': 'delete',
    'ConfigMap/both': 'keep',
    'Secret/extra': 'delete',
  });
});

test.each([
  ['shard1 shard2 shard3 shard4', 'shard1', 'refused'],
  ['oauth2 neo4j k8sapi', 'auth0 shard1 shard2', 'refused'],
  ['a1b2c31 a1b2c32 a1b2c33 a1b2c34', 'a1b2c34', 'refused'],
  ['a1b2c31 a1b2c32 a1b2c33 a1b2c34', 'a1b2c35', 'refused'],
  ['a1b2c31 a1b2c32 a1b2c33', 'a1b2c34 a1b2c35 a1b2c36', 'applied'],
  ['2456789bcd 456789bcdf 56789bcdfg 6789bcdfgh', '6789bcdfgh', 'applied'],
])('an unreviewed change from the suffixes %s to %s is %s', async (before, after, status) => {
  const set = await newSet();
  const named = (suffixes) => suffixes.split(' ').map((suffix) => configMap(`db-${suffix}`));
  await set.deploy(named(before));
  expect((await set.apply(named(after), {}, { host: { automatic: true } })).status).toBe(status);
});

test("a resource stays if a marked Secret's owner, which may belong to it, cannot be read", async () => {
  const set = await newSetWithResource();
  await set.deploy([set.crd, set.db]);
  const generated = await adoptSecret(await cluster.apply(set.here(widget(set.group, 'unread', {}))));
  await set.edit(generated, { metadata: { labels: { 'fieldwise/keep': 'true' } } });
  await using proxy = await interfere(({ path }) => (path.includes('/unread') ? { status: 403 } : 'pass'));
  expect((await set.deploy([set.crd], proxy.inputs)).changes).toEqual({ 'Widget/db': 'keep' });
  expect((await set.deploy()).changes).toEqual({ 'Widget/db': 'delete' });
});

test.each(['kustomize-controller', 'argocd-controller'])('what %s now applies too is released', async (manager) => {
  const set = await newSet();
  await set.deploy([stays, configMap('moved')]);
  await cluster.apply(set.here(configMap('moved')), { manager });
  expect((await set.deploy([stays])).objects['ConfigMap/moved'].notes[0]).toContain(`${manager} also applies it`);
  expect(managersOf(await set.live(configMap('moved')))).toEqual([manager]);
});

test('a set that came from Flux still prunes, also where an old entry of Argo CD is left', async () => {
  const set = await newSet({ 'adopt-from': 'kustomize-controller' });
  const leaves = configMap('leaves');
  await cluster.apply(set.here(leaves), { manager: 'kustomize-controller' });
  await set.deploy([stays, leaves]);
  const { managedFields } = (await set.live(leaves)).metadata;
  const stale = { ...managedFields[0], manager: 'argocd-controller', time: '2020-01-01T00:00:00Z' };
  await set.edit(leaves, { metadata: { managedFields: [...managedFields, stale] } });
  expect(managersOf(await set.live(leaves))).toContain('argocd-controller');
  expect((await set.deploy([stays])).changes).toEqual({ 'ConfigMap/leaves': 'delete' });
});

test("another set's CronJob or idle Deployment keeps what it names, unless they may not be listed", async () => {
  const set = await newSet();
  const other = await newSet({ name: 'other', namespace: set.namespace });
  const jobTemplate = { spec: job('backup', usingSecret('nightly')).spec };
  await set.deploy([stays, secret('nightly', {}), secret('idle', {})]);
  await other.deploy([
    object('batch/v1', 'CronJob', 'backup', { spec: { schedule: '0 3 * * *', jobTemplate } }),
    deployment('idle', { replicas: 0, ...usingSecret('idle') }),
  ]);
  expect((await set.deploy([stays])).changes).toEqual({ 'Secret/nightly': 'keep', 'Secret/idle': 'keep' });

  await using proxy = await interfere(({ path }) => (path.includes('/cronjobs') ? { status: 403 } : 'pass'));
  const blind = await set.deploy(undefined, proxy.inputs);
  expect(blind.changes).toEqual({ 'Secret/nightly': 'delete', 'Secret/idle': 'keep' });
  expect(blind.text).toContain('may not list CronJobs');
});

test("a Namespace stays while it holds another set's inventory", async () => {
  const set = await newSet({ 'allow-delete': 'Namespace' });
  const shared = namespace(`${set.namespace}-b`);
  await set.deploy([stays, shared]);
  const tenant = await newSet({ name: 'tenant', namespace: shared.metadata.name });
  await tenant.deploy([stays]);
  const label = `Namespace/${shared.metadata.name}`;
  expect((await set.deploy([stays])).objects[label].notes[0]).toContain('the set "tenant"');
  await cluster.remove(tenant.inventoryRef);
  expect((await set.deploy()).changes).toEqual({ [label]: 'delete' });
});

test('the plan names the resources that go with a CRD', async () => {
  const set = await newSetWithResource({ 'allow-delete': 'CustomResourceDefinition' });
  await set.deploy([stays, set.crd, set.db]);
  await cluster.apply(set.here(annotated(widget(set.group, 'theirs', {}), { 'helm.sh/resource-policy': 'keep' })));
  expect((await set.plan([stays])).text).toMatch(/its 2 resources: Widget \S+theirs \(despite its mark/);
});

test('a kept resource with a finalizer keeps its operator and its rights, and nothing else', async () => {
  const set = await newSetWithResource();
  const rules = [{ apiGroups: [set.group], resources: ['widgets'], verbs: ['update'] }];
  const operator = [
    deployment('op', { pod: { serviceAccountName: 'op' } }),
    account('op'),
    role('op', rules),
    binding('op'),
  ];
  await set.deploy([set.crd, set.db, ...operator, deployment('web')]);
  await ownClaim(await set.live(set.db));
  await holdFinalizer(await set.live(set.db));
  const { changes } = await set.deploy([set.crd]);
  expect(changes).toEqual({
    ...Object.fromEntries(operator.map(({ kind }) => [`${kind}/op`, 'keep'])),
    'Widget/db': 'keep',
    'Deployment/web': 'delete',
  });
});

test('where no role shows the operator, the workloads that leave with its CRD are kept', async () => {
  const set = await newSetWithResource();
  await set.deploy([stays, set.crd, set.db, deployment('op')]);
  await ownClaim(await set.live(set.db));
  await holdFinalizer(await set.live(set.db));
  expect((await set.deploy([stays])).objects['Deployment/op'].notes[0]).toContain('to clear its finalizers');
});

test('without wait, the operator and the record stay until a resource with a finalizer is gone', async () => {
  const set = await newSetWithResource();
  const operator = deployment('op');
  await set.deploy([set.crd, set.db, operator]);
  await holdFinalizer(await set.live(set.db));
  expect((await set.deploy([set.crd])).text).toContain('is still being deleted');
  await set.deploy();
  expect((await set.drift()).changes).toEqual({ 'Widget/db': 'delete', 'Deployment/op': 'delete' });
  await clearFinalizer(await set.live(set.db));
  await set.deploy();
  expect([await set.live(operator), (await set.inventory()).objects.length]).toEqual([undefined, 1]);
});

test('a copy from a backup is not deleted, and the command in the note deletes it', async () => {
  const set = await newSet();
  const restored = configMap('restored');
  await set.deploy([stays, restored]);
  await cluster.remove(set.here(restored));
  await set.kubectl(['create'], restored);
  await set.deploy();
  const [note] = (await set.deploy([stays])).objects['ConfigMap/restored'].notes;
  expect(note).toContain('restored from a backup');
  await cluster.kubectl(/`kubectl (.*)`/.exec(note)[1].split(' '));
  expect(await set.live(restored)).toBeUndefined();
});

test('what an Ingress or a binding names stays, and goes in one change with them', async () => {
  const set = await newSet();
  const defaultBackend = { service: { name: 'web', port: { number: 80 } } };
  const ingress = annotated(object('networking.k8s.io/v1', 'Ingress', 'web', { spec: { defaultBackend } }), {
    'nginx.ingress.kubernetes.io/auth-secret': `${set.namespace}/web`,
  });
  const users = [ingress, binding('web')];
  const named = [service('web'), secret('web', {}), role('web'), account('web')];
  const all = (manifests, action) => Object.fromEntries(manifests.map(({ kind }) => [`${kind}/web`, action]));
  const web = deployment('web', { pod: { serviceAccountName: 'web' } });
  await set.deploy([...users, ...named]);
  expect((await set.deploy(users)).changes).toEqual(all(named, 'keep'));
  await set.deploy([...users, ...named, web]);
  expect((await set.deploy([stays])).states).toMatchObject(all([...users, ...named, web], 'applied'));
  expect((await set.inventory()).objects).toHaveLength(1);
});

test('fieldwise/keep works as a label too', async () => {
  const set = await newSet();
  await set.deploy([stays, configMap('labelled')]);
  await set.kubectl(['label', 'configmap', 'labelled', 'fieldwise/keep=true']);
  expect((await set.deploy([stays])).changes).toEqual({ 'ConfigMap/labelled': 'keep' });
});

/** The CRD with these versions, each a patch on its `v1`. */
const withVersions = (crd, ...versions) => ({
  ...crd,
  spec: { ...crd.spec, versions: versions.map((version) => ({ ...crd.spec.versions[0], ...version })) },
});

test('a resource is deleted through a version that its CRD serves after the change', async () => {
  const set = await newSetWithResource();
  await set.deploy([set.crd, set.db]);
  await set.deploy([withVersions(set.crd, { served: false, storage: false }, { name: 'v2' })]);
  expect(await cluster.list(`${set.group}/v2`, 'Widget', set.namespace)).toEqual([]);
});

test('a 404 for the URL is not taken for a deletion', async () => {
  const set = await newSetWithResource();
  await set.deploy([set.crd, set.db]);
  await using proxy = await interfere(({ path }) => (path.includes('/widgets/db') ? { status: 404 } : 'pass'));
  await set.deploy([set.crd], proxy.inputs);
  expect((await set.deploy()).changes).toEqual({ 'Widget/db': 'delete' });
});

test('a CRD that drops a stored version is told how to migrate, and that works', async () => {
  const set = await newSetWithResource();
  const label = `CustomResourceDefinition/${set.crd.metadata.name}`;
  const onlyV2 = withVersions(set.crd, { name: 'v2' });
  await set.deploy([set.crd]);
  const { error } = (await set.plan([onlyV2])).objects[label];
  expect(error).toContain('Keep v1 in the manifest');
  expect(error).not.toContain('recreate');
  await set.deploy([withVersions(set.crd, { storage: false }, { name: 'v2' })]);
  await cluster.kubectl(/`kubectl (patch .*)`/.exec(error)[1].replaceAll("'", '').split(' '));
  expect((await set.deploy([onlyV2])).changes).toEqual({ [label]: 'update' });
});

test.each([
  ['postgres://u:the-password@db', `postgres://u:\${DB_PASSWORD}@db`, true],
  ['postgres://u:the-password@db', 'postgres://u:@other-db', true],
  ['user=u password=the-password', `user=u password=\${DB_PASSWORD}`, true],
  ['the-password', '$DB_PASSWORD', true],
  ['LOG=info\nDB_PASSWORD=real\n', `LOG=debug\nDB_PASSWORD=\${DB_PASSWORD}\n`, true],
  ['A=\0\nDB_PASSWORD=real\n', 'A=\0\nDB_PASSWORD=\n', true],
  ['LOG=info\r\nDB_PASSWORD=real\r\n', 'DB_PASSWORD=\r\nLOG=debug\r\n', true],
  ['A=1\nDB=postgres://u:real@db', `A=2\nDB=\${DB}`, true],
  ['{"port":1,"apiKey":"real"}', '{"port":2,"apiKey":""}', true],
  ['port 1\nrequirepass real', 'port 2\nrequirepass <no value>', true],
  ['LOG=info\nDB_PASSWORD=real', 'LOG=\nDB_PASSWORD=other\nNEW_TOKEN=', false],
  ['exec app --data /root/data', 'exec app --data $HOME/data', false],
  ['[server]\ndomain = a.test', `[server]\ndomain = \${DOMAIN}`, false],
  ['the-password', undefined, true],
  ['the-password', '$2b$12$KIXQJ4abcdefgh', false],
  ['postgres://u:the-password@db', 'postgres://u:another-one@db', false],
  ['echo start', `echo start\ncd \${HOME}`, false],
])('replacing the value %j with %j needs a review: %s', async (before, after, isReviewed) => {
  const set = await newSet();
  await set.deploy([secret('db', { value: before })]);
  const { action, needsReview } = (await set.plan([secret('db', { value: after })])).objects['Secret/db'];
  expect([action, needsReview !== undefined]).toEqual(['update', isReviewed]);
});

test.each([
  ['is still rendered', {}, (last) => [last]],
  ['is still named', {}, () => [deployment('web', { container: { envFrom: [{ configMapRef: { name: 'c3' } }] } })]],
  ['is marked', { 'fieldwise/keep': 'true' }, () => []],
])('all owners above an object that %s are kept, by the plan and by the apply', async (_, annotations, after) => {
  const set = await newSet();
  const rest = ['a', 'b', 'c', 'd'].map((name) => configMap(name));
  const chain = [];
  let ownerReferences = [];
  for (const name of ['c0', 'c1', 'c2', 'c3']) {
    const link = configMap(name, {}, { metadata: { ownerReferences, annotations: name === 'c3' ? annotations : {} } });
    chain.push(link);
    await set.deploy([...rest, ...chain, configMap('free')]);
    ownerReferences = [{ apiVersion: 'v1', kind: 'ConfigMap', name, uid: (await set.live(link)).metadata.uid }];
  }
  const kept = { 'ConfigMap/c0': 'keep', 'ConfigMap/c1': 'keep', 'ConfigMap/c2': 'keep', 'ConfigMap/free': 'delete' };
  expect((await set.plan([...rest, ...after(chain[3])])).changes).toMatchObject(kept);
  expect((await set.deploy()).changes).toMatchObject(kept);
  for (const link of chain) expect(await set.live(link)).toBeDefined();
});

/** Makes a live object the owner of another, as an operator does. */
async function adopt(set, owner, manifest) {
  const { apiVersion, kind, metadata } = await set.live(owner);
  const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
  await cluster.patch(set.here(manifest), { metadata: { ownerReferences } }, { manager: 'operator' });
}

test('a resource stays for an object that it owns, also if `only` leaves that out', async () => {
  const set = await newSetWithResource();
  await set.deploy([set.crd, set.db, service('web')]);
  await adopt(set, set.db, service('web'));
  const only = { only: 'Widget/db' };
  expect((await set.deploy([set.crd, service('web')], only)).changes).toEqual({ 'Widget/db': 'keep' });
  expect((await command('destroy', set.files.dir, { ...set.inputs, ...only, path: undefined })).changes).toEqual({
    'Widget/db': 'keep',
  });
});

test('a released object whose owner is deleted is not said to stay', async () => {
  const set = await newSetWithResource();
  await set.deploy([set.crd, set.db, secret('db', { password: 'adopted-by-db' })]);
  await adoptSecret(await set.live(set.db));
  const { objects } = await set.plan([set.crd, stays]);
  expect(objects['Widget/db'].action).toBe('delete');
  expect(objects['Secret/db'].notes).toEqual([
    expect.stringContaining('it belongs to Widget db, which this run deletes'),
  ]);
});

test('a ServiceAccount stays while its token does, and goes together with it', async () => {
  const set = await newSet();
  const annotations = { 'kubernetes.io/service-account.name': 'ci' };
  const token = object('v1', 'Secret', 'ci', {
    type: 'kubernetes.io/service-account-token',
    metadata: { annotations },
  });
  await set.deploy([account('ci'), token, stays]);
  expect((await set.deploy([token, stays])).changes).toEqual({ 'ServiceAccount/ci': 'keep' });
  expect((await set.deploy([stays])).changes).toEqual({ 'ServiceAccount/ci': 'delete', 'Secret/ci': 'delete' });
});

test('a resource is not re-created while it owns an object of the set, and is in spite of a generated Secret', async () => {
  const set = await newSetWithResource({ recreate: 'Widget/*' });
  const fixed = { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'is immutable' }] };
  const crd = widgetDefinition(set.group, { size: fixed });
  const resources = (size) => ['db', 'owner'].map((name) => widget(set.group, name, { size }));
  const all = (size) => [crd, ...resources(size), service('web'), deployment('web', usingSecret('db'))];
  await set.deploy(all(1));
  await adoptSecret(await set.live(resources(1)[0]));
  await adopt(set, resources(1)[1], service('web'));
  const { objects } = await set.plan(all(2));
  expect(objects['Widget/db'].action).toBe('recreate');
  expect(objects['Widget/owner'].error).toContain('deleting it would also delete Service');
});
