import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere, isWriteTo, once, refusing } from '../support/interference.ts';
import { annotated, claim, configMap, deployment, job, secret, service } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';
import { snapshotOf } from '../support/snapshot.ts';

const doomed = annotated(configMap('doomed'), { 'fieldwise/wave': '9' });
const web = (image, env = undefined) => deployment('web', { container: { image, env } });
const snapshots = (set, manifests) =>
  Promise.all(manifests.map(async (manifest) => snapshotOf(await set.live(manifest))));

test('a failed write restores content and owners, hand edits and adoptions included, and deletes what was created', async () => {
  const set = await newSet();
  const old = [
    web('app:1', [{ name: 'A' }, { name: 'B' }]),
    secret('db', { a: '1', b: '2' }),
    service('web'),
    configMap('leaves'),
  ];
  await set.deploy(old);
  await set.kubectl(['set', 'image', 'deployment/web', 'app=app:hotfix']);
  await set.kubectl(['apply'], configMap('adopted', { a: '1', b: '2' }));
  await set.kubectl(['create'], configMap('unrecorded'));
  await set.edit(configMap('unrecorded'), { metadata: { managedFields: [{}] } });
  const next = [
    web('app:2', [{ name: 'C' }, { name: 'B' }]),
    secret('db', { a: '3' }),
    service('web', { type: 'NodePort' }),
    configMap('adopted', { a: '1' }),
    configMap('unrecorded', { key: 'new' }),
    configMap('new'),
  ];
  const [before, inventory] = [await snapshots(set, [...next, old[3]]), await set.inventory()];

  await using proxy = await interfere(refusing('doomed'));
  const result = await set.apply([...next, doomed], proxy.inputs);
  expect(result.status, result.text).toBe('rolled-back');
  expect(result.outcomes['ConfigMap/doomed'].message).toContain('denied at the last moment');
  expect(await snapshots(set, [...next, old[3]])).toEqual(before);
  const applies = [...inventory.applies, expect.objectContaining({ result: 'rolled-back', undone: true })];
  expect(await set.inventory()).toEqual({ ...inventory, applies });
});

test('what someone else changed since the write is left as they set it, and named', async () => {
  const set = await newSet();
  await set.deploy([configMap('a', { x: '1', y: '1' })]);
  const meddle = async () =>
    set.edit(configMap('a'), { data: { y: 'theirs', z: 'theirs' } }).then(() => ({ status: 403 }));
  await using proxy = await interfere(once(isWriteTo('doomed'), meddle));
  const result = await set.apply([configMap('a', { x: '2', y: '2' }), doomed], proxy.inputs);
  expect(result.outcomes['ConfigMap/a']).toMatchObject({
    state: 'not-undone',
    message: expect.stringContaining('.data.y'),
  });
  const { content, owners } = snapshotOf(await set.live(configMap('a')));
  expect(content.data).toEqual({ x: '1', y: 'theirs', z: 'theirs' });
  expect(owners).toEqual({
    'fieldwise/shop Apply': { 'f:data': { 'f:x': {} } },
    'kubectl-edit Update': { 'f:data': { 'f:y': {}, 'f:z': {} } },
  });
});

test('what cannot be undone is named, and stays in the inventory', async () => {
  const set = await newSet({ recreate: 'Job/*' });
  const migrate = (image) => job('migrate', { container: { image } });
  await set.deploy([configMap('sealed'), migrate('run:1')]);
  await using proxy = await interfere(refusing('doomed'));
  const result = await set.apply(
    [configMap('sealed', { key: 'new' }, { immutable: true }), migrate('run:2'), claim('data'), doomed],
    proxy.inputs,
  );
  expect(result.status).toBe('failed');
  expect(result.outcomes).toMatchObject({
    'ConfigMap/sealed': { state: 'not-undone', message: expect.stringContaining('immutable') },
    'Job/migrate': { state: 'not-undone', message: expect.stringContaining('new object') },
    'PersistentVolumeClaim/data': { state: 'not-undone', message: expect.stringContaining('allow-delete') },
  });
  expect((await set.live(migrate(''))).spec.template.spec.containers[0].image).toBe('run:1');
  expect((await set.plan([configMap('other')])).changes).toMatchObject({
    'Job/migrate': 'delete',
    'PersistentVolumeClaim/data': 'keep',
  });
});

test('rollback: never leaves what was written', async () => {
  const set = await newSet({ rollback: 'never' });
  await using proxy = await interfere(refusing('doomed'));
  const result = await set.apply([configMap('a'), doomed], proxy.inputs);
  expect([result.status, result.states]).toEqual([
    'failed',
    { 'ConfigMap/a': 'applied', 'ConfigMap/doomed': 'failed' },
  ]);
  expect((await set.plan([configMap('b')])).changes).toEqual({ 'ConfigMap/b': 'create', 'ConfigMap/a': 'delete' });
});

test.each([
  [true, 'applied', 'new'],
  [false, 'rolled-back', 'by hand'],
])('an edit between the plan and the write is judged anew (force: %s)', async (force, status, value) => {
  const set = await newSet({ 'force-conflicts': force });
  const late = (key) => annotated(configMap('late', { key }), { 'fieldwise/wave': '1' });
  await set.deploy([configMap('a'), late('old')]);
  await using proxy = await interfere(
    once(isWriteTo('late'), async () => void (await set.edit(late(''), { data: { key: 'by hand' } }))),
  );
  const result = await set.apply([configMap('a', { key: 'new' }), late('new')], proxy.inputs);
  expect([result.status, (await set.live(late(''))).data.key]).toEqual([status, value]);
});

test('an object that someone else creates in between is neither claimed nor deleted', async () => {
  const set = await newSet();
  const rival = once(
    isWriteTo('a'),
    async () => void (await cluster.apply(set.here(configMap('a', { theirs: '1' })), { manager: 'other' })),
  );
  await using proxy = await interfere(async (request) =>
    isWriteTo('doomed')(request) ? { status: 403 } : rival(request),
  );
  expect((await set.apply([configMap('a'), doomed], proxy.inputs)).status).toBe('rolled-back');
  expect((await set.live(configMap('a'))).data).toEqual({ theirs: '1' });
});

test("a new object that someone has edited since stays, and a controller's bookkeeping does not keep one", async () => {
  const set = await newSet();
  const meddle = async () => {
    await set.edit(configMap('edited'), { data: { theirs: '1' } }, { manager: 'someone' });
    await set.edit(configMap('noted'), { metadata: { annotations: { seen: 'yes' } } }, { manager: 'operator' });
    return { status: 403 };
  };
  await using proxy = await interfere(once(isWriteTo('doomed'), meddle));
  const { states } = await set.apply([configMap('edited'), configMap('noted'), doomed], proxy.inputs);
  expect(states).toMatchObject({ 'ConfigMap/edited': 'not-undone', 'ConfigMap/noted': 'rolled-back' });
  expect((await set.live(configMap('edited'))).data.theirs).toBe('1');
});

test('a new object stays if one that is not undone needs it', async () => {
  const set = await newSet();
  const container = { envFrom: [{ configMapRef: { name: 'used' } }] };
  const web = annotated(deployment('web', { container }), { 'fieldwise/keep': 'true' });
  const late = annotated(doomed, { 'fieldwise/wave': '1' });
  await using proxy = await interfere(refusing('doomed'));
  const { states } = await set.apply([configMap('used'), configMap('unused'), web, late], proxy.inputs);
  expect(states).toMatchObject({ 'ConfigMap/used': 'not-undone', 'ConfigMap/unused': 'rolled-back' });
});

test('an object whose content was restored and whose owners were not is still pruned', async () => {
  const set = await newSet();
  await set.deploy([configMap('a')]);
  const setsOwners = ({ write, body }) => write && body.includes('"/metadata/managedFields"');
  await using proxy = await interfere((request) =>
    setsOwners(request) ? { status: 403 } : refusing('doomed')(request),
  );
  expect((await set.apply([configMap('a', { key: 'new' }), doomed], proxy.inputs)).states['ConfigMap/a']).toBe(
    'not-undone',
  );
  expect((await set.plan([configMap('b')])).changes['ConfigMap/a']).toBe('delete');
});

test("a DaemonSet's count of its templates is nobody's edit", async () => {
  const set = await newSet();
  const agent = (image) => ({ ...web(image), kind: 'DaemonSet' });
  await set.deploy([agent('app:1')]);
  await using proxy = await interfere(refusing('doomed'));
  expect((await set.apply([agent('app:2'), doomed], proxy.inputs)).status).toBe('rolled-back');
});
