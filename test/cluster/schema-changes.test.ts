import { expect, test } from 'vitest';
import { widget, widgetDefinition } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';
import { newFile } from '../support/sets.ts';
import { startWebhook } from '../support/webhooks.ts';

/* Each refusal is followed by the steps that it advises, so the server itself shows that those work. */

const text = { type: 'string' };

async function deployed(properties, spec) {
  const set = await newSet();
  const group = `${set.namespace}.test`;
  const crdWith = (fields) => widgetDefinition(group, fields);
  const inVersion = (version, fields) => ({ ...widget(group, 'w', fields), apiVersion: `${group}/${version}` });
  /** By name, the fields of each version. The first is stored. */
  function crdOf(versions) {
    const all = Object.entries(versions).map(([name, fields], index) => ({
      ...crdWith(fields).spec.versions[0],
      name,
      storage: index === 0,
    }));
    return { ...crdWith({}), spec: { ...crdWith({}).spec, versions: all } };
  }
  await set.deploy([crdWith(properties), widget(group, 'w', spec)]);
  const errorOf = async (objects) => (await set.plan(objects)).objects['Widget/w'].error;
  return { set, group, crdWith, crdOf, inVersion, errorOf };
}

test('a CRD cannot drop a field that an unchanged resource still sets', async () => {
  const spec = { size: 'a', old: 'keep' };
  const { set, crdWith, inVersion, errorOf } = await deployed({ size: text, old: text }, spec);
  const narrower = crdWith({ size: text });
  expect(await errorOf([narrower, inVersion('v1', spec)])).toContain('.spec.old: field not declared');
  expect((await set.apply()).status).toBe('refused');
  expect((await set.live(inVersion('v1', {}))).spec).toEqual(spec);
  await set.deploy([narrower, inVersion('v1', { size: 'a' })]);
});

test('nor one that the unchanged chart of another set still sets', async () => {
  const repo = await newFile();
  const group = `${repo.namespace}.test`;
  repo.files.write({
    'app/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
    'app/templates/all.yaml': widget(group, 'w', { old: 'keep' }),
  });
  await repo.deploy({ crds: [widgetDefinition(group, { old: text })], app: {} });
  await repo.deploy();
  expect((await repo.inventory('app')).render).toBeDefined();
  const wider = await repo.plan({ crds: [widgetDefinition(group, { old: text, size: text })], app: {} });
  expect([wider.failed, wider.objects['app Widget/w'].action]).toEqual([false, 'unchanged']);
  const { objects } = await repo.plan({ crds: [widgetDefinition(group, { size: text })], app: {} });
  expect(objects['app Widget/w'].error).toContain('.spec.old: field not declared');
});

test('a field of a live resource cannot change its type in one step', async () => {
  const { set, crdWith, inVersion, errorOf } = await deployed({ size: text, name: text }, { size: '3', name: 'a' });
  const retyped = crdWith({ size: { type: 'integer' }, name: text });
  expect(await errorOf([retyped, inVersion('v1', { size: '3', name: 'a' })])).toContain('must be of type integer');
  expect(await errorOf([retyped, inVersion('v1', { size: 3, name: 'a' })])).toContain('Remove the field in one change');
  await set.deploy([crdWith({ size: text, name: text }), inVersion('v1', { name: 'a' })]);
  await set.deploy([retyped, inVersion('v1', { size: 3, name: 'a' })]);
});

test('a resource moves to a new version before it gets a field that the old one lacks', async () => {
  const { set, crdOf, inVersion, errorOf } = await deployed({ size: text }, { size: 'a' });
  const crd = crdOf({ v2: { size: text, tier: text }, v1: { size: text } });
  const next = [crd, inVersion('v2', { size: 'a', tier: 'b' })];
  expect(await errorOf(next)).toMatch(/\.spec\.tier.*Change only its apiVersion first/);
  await set.deploy([crd, inVersion('v1', { size: 'a' })]);
  expect(await errorOf(next)).toMatch(/\.spec\.tier.*Change only its apiVersion first/);
  await set.deploy([crd, inVersion('v2', { size: 'a' })]);
  await set.deploy(next);
});

test("where another manager's entry has the old version, the error gives a command that moves it", async () => {
  const { set, crdOf, inVersion, errorOf } = await deployed({ size: text, note: text }, { size: 'a' });
  await set.edit(inVersion('v1', {}), { spec: { note: 'by hand' } });
  const crd = crdOf({ v2: { size: text, note: text, tier: text }, v1: { size: text, note: text } });
  const next = [crd, inVersion('v2', { size: 'a', tier: 'b' })];
  expect(await errorOf(next)).toContain('kubectl-edit');
  await set.deploy([crd, inVersion('v2', { size: 'a' })]);
  const [, words, patch] = /`kubectl (.*) '(.*)'`/.exec(await errorOf(next));
  await set.kubectl([...words.split(' '), patch]);
  await set.deploy(next);
});

test('a resource leaves a version before its CRD drops that', async () => {
  const { set, crdOf, inVersion, errorOf } = await deployed({ size: text }, { size: 'a' });
  const both = crdOf({ v1: { size: text }, v2: { size: text } });
  await set.deploy([both, inVersion('v2', { size: 'a' })]);
  const next = [crdOf({ v1: { size: text } }), inVersion('v1', { size: 'b' })];
  expect(await errorOf(next)).toMatch(/which this change drops\. Change only its apiVersion first/);
  await set.deploy([both, inVersion('v1', { size: 'a' })]);
  await set.deploy(next);
});

test('a transition rule counts while its CRD changes, unless the change lifts it', async () => {
  const fixed = { ...text, 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'it is fixed' }] };
  const { set, crdWith, inVersion, errorOf } = await deployed({ size: fixed, name: fixed }, { size: 'a' });
  const changed = inVersion('v1', { size: 'b' });
  expect(await errorOf([crdWith({ size: fixed, name: fixed, more: text }), changed])).toContain('it is fixed');
  await set.deploy([crdWith({ size: text, name: fixed }), changed]);
});

test('a set that gives a resource a new field waits for the set that adds it to the CRD', async () => {
  const repo = await newFile();
  const group = `${repo.namespace}.test`;
  await repo.deploy({ app: [widget(group, 'w', { old: 'a' })], crds: [widgetDefinition(group, { old: text })] });
  const crd = widgetDefinition(group, { old: text, size: text });
  await repo.deploy({ app: [widget(group, 'w', { old: 'a', size: 'b' })], crds: [crd] });
  expect((await repo.live(widget(group, 'w', {}))).spec.size).toBe('b');
});

test('a field must be in the storage version too, whether or not its resource changes', async () => {
  const spec = { size: 'a', tier: 'b' };
  const { set, crdOf, inVersion, errorOf } = await deployed({ size: text, tier: text }, spec);
  const lossy = crdOf({ v2: { size: text }, v1: { size: text, tier: text } });
  const lost = '.spec.tier: would be lost, as the storage version v2 has no such field';
  expect(await errorOf([lossy, inVersion('v1', spec)])).toContain(lost);
  expect(await errorOf([lossy, inVersion('v1', { ...spec, size: 'c' })])).toContain(lost);
  await set.deploy([crdOf({ v2: { size: text, tier: text }, v1: { size: text, tier: text } }), inVersion('v1', spec)]);
  expect((await set.live(inVersion('v1', {}))).spec).toEqual(spec);
});

const record = (properties, more) => ({ type: 'object', properties, ...more });
const list = (items, more) => ({ type: 'array', items, ...more });
const ruled = (schema, rule) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });
const constant = (schema) => ruled(schema, 'self == oldSelf');
const asSet = list(text, { 'x-kubernetes-list-type': 'set' });
const keyed = (properties) =>
  list(record({ name: text, ...properties }, { required: ['name'] }), {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['name'],
  });
const short = { ...text, maxLength: 2 };
const count = { type: 'integer' };
const pair = record({ p: text, q: text });

test.each([
  ['a kept rule', constant(text), 'x', constant(text), 'y', false],
  ['a new rule', text, 'x', constant(text), 'y', false],
  ['a new field of a constant', constant(record({ p: text })), { p: '1' }, constant(pair), { p: '1', q: '2' }, false],
  [
    'a dropped field of a constant',
    constant(pair),
    { p: '1', q: '2' },
    constant(record({ p: text })),
    { p: '1' },
    true,
  ],
  ['a constant set in another order', asSet, ['a', 'b'], constant(asSet), ['b', 'a'], true],
  ['a number that may only grow, and does', count, 9, ruled(count, 'self >= oldSelf'), 10, true],
  ['a number that may only grow, and shrinks', count, 10, ruled(count, 'self >= oldSelf'), 9, false],
  [
    'a longer duration',
    text,
    '9s',
    ruled({ ...short, maxLength: 9, format: 'duration' }, 'self >= oldSelf'),
    '10s',
    true,
  ],
  ['a required field of an unchanged map', pair, { p: '1' }, { ...pair, required: ['q'] }, { p: '1' }, true],
  ['a required field of a changed map', pair, { p: '1' }, { ...pair, required: ['q'] }, { p: '2' }, false],
  [
    'an old value in a changed list',
    list(pair),
    [{ p: 'long' }],
    list(record({ p: short, q: text })),
    [{ p: 'long', q: '1' }],
    false,
  ],
  [
    'an old value in an item that moves',
    keyed({ p: text }),
    [{ name: 'a', p: 'long' }],
    keyed({ p: short }),
    [{ name: 'b' }, { name: 'a', p: 'long' }],
    true,
  ],
])('the plan judges %s as the server then does', async (_, oldField, old, newField, value, isAllowed) => {
  const { set, crdWith, inVersion, errorOf } = await deployed({ field: oldField }, { field: old });
  const crd = crdWith({ field: newField, more: text });
  const changed = inVersion('v1', { field: value, more: 'm' });
  expect((await errorOf([crd, changed])) === undefined).toBe(isAllowed);
  await set.kubectl(['apply', '--server-side', '--force-conflicts'], crd);
  // The server needs a moment to learn the new schema.
  await expect
    .poll(async () => (await errorOf([crd, changed])) ?? '', { timeout: 20_000 })
    .not.toContain('not declared');
  expect((await errorOf([crd, changed])) === undefined).toBe(isAllowed);
});

const labels = { type: 'object', additionalProperties: text };
const atomicLabels = { ...labels, 'x-kubernetes-map-type': 'atomic' };
const named = list(record({ name: text, p: text }));
const byName = keyed({ p: text });
const byBoth = list(record({ name: text, p: text }, { required: ['name', 'p'] }), {
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['name', 'p'],
});
const [a1, a2, b1] = ['a1', 'a2', 'b1'].map(([name, p]) => ({ name, p }));

test.each([
  ['a set', list(text), ['a', 'b'], asSet, ['a']],
  ['an empty set', list(text), ['a', 'b'], asSet, []],
  ['a list with keys', named, [{ name: 'a', p: '1' }, { name: 'b' }], keyed({ p: text }), [{ name: 'a' }]],
  ['a granular map', atomicLabels, { a: '1', b: '2' }, labels, { a: '1' }],
  ['an empty granular map', atomicLabels, { a: '1', b: '2' }, labels, {}],
  ['a list with more keys', byName, [a1, b1], byBoth, [a2]],
  ['a list with more keys, and longer', byName, [a1, b1], byBoth, [a1, a2]],
  ['an empty list with more keys', byName, [a1, b1], byBoth, []],
  ['a list with fewer keys', byBoth, [a1, b1], byName, [a2]],
])('what leaves a field that has become %s is removed', async (_, oldField, old, newField, value) => {
  for (const isInOneStep of [true, false]) {
    const { set, crdWith, inVersion } = await deployed({ field: oldField, size: text }, { field: old, size: 'a' });
    const crd = crdWith({ field: newField, size: text });
    if (!isInOneStep) await set.deploy([crd, inVersion('v1', { field: old, size: 'a' })]);
    const applied = await set.deploy([crd, inVersion('v1', { field: value, size: 'a' })]);
    expect(applied.changes['Widget/w']).toBe('update');
    expect((await set.live(inVersion('v1', {}))).spec.field ?? []).toEqual(value);
    expect((await set.drift()).changes).toEqual({});
  }
});

test.each([
  ['a map', atomicLabels, { a: '1', b: '2' }, labels, {}],
  ['a list', named, [a1, b1], byName, [a1]],
])(
  'the change that makes %s granular also prunes it in a manifest with an empty map',
  async (_, oldField, old, field, value) => {
    const { set, crdWith, inVersion } = await deployed({ field: oldField, more: labels }, { field: old, more: {} });
    await set.deploy([crdWith({ field, more: labels }), inVersion('v1', { field: value, more: {} })]);
    expect((await set.live(inVersion('v1', {}))).spec).toEqual({ field: value, more: {} });
  },
);

test.each([
  ['map', labels, {}, { b: '1' }, { a: '1' }],
  ['list', byName, [], [b1], [a1]],
])('what a webhook has put in an empty %s stays when the manifest adds to it', async (_, field, empty, added, ours) => {
  const set = await newSet();
  const group = `${set.namespace}.test`;
  await using webhook = await startWebhook({ mutate: (object) => ({ ...object, spec: { field: added } }) });
  const coverage = { namespace: set.namespace, resources: ['widgets'], operations: ['CREATE'] };
  const crd = widgetDefinition(group, { field });
  await set.kubectl(['apply'], webhook.configuration(set.namespace, coverage));
  await set.deploy([crd]);
  const empties = [crd, widget(group, 'w', { field: empty })];
  // The server needs a moment to learn of the webhook.
  await expect
    .poll(() => set.plan(empties).then(() => webhook.requests.length), { timeout: 20_000 })
    .toBeGreaterThan(0);
  await set.deploy(empties);
  await set.deploy([crd, widget(group, 'w', { field: ours })]);
  expect(Object.keys((await set.live(widget(group, 'w', {}))).spec.field)).toHaveLength(2);
});

test.each([
  ['a list that gains keys', named, byName, [b1], [a1], false],
  ['a list that becomes atomic', byName, named, [b1], [a1], true],
  ['a map that becomes granular', atomicLabels, labels, { b: '1' }, { a: '1' }, false],
  ['a map that becomes atomic', labels, atomicLabels, { b: '1' }, { a: '1' }, true],
])(
  "the plan shows what becomes of another manager's part of %s",
  async (_, oldField, newField, theirs, ours, isLost) => {
    const { set, crdWith, inVersion } = await deployed({ field: oldField, size: text }, { size: 'a' });
    await set.edit(inVersion('v1', {}), { spec: { field: theirs } });
    const next = [crdWith({ field: newField, size: text }), inVersion('v1', { field: ours, size: 'a' })];
    const { fields } = (await set.plan(next)).objects['Widget/w'];
    const hasTheirs = (value) => JSON.stringify(value ?? null).includes('"b"');
    const isGone = ({ op, before, after }) => op === 'remove' || (hasTheirs(before) && !hasTheirs(after));
    expect(fields.some(isGone)).toBe(isLost);
    await set.deploy(next, { 'force-conflicts': 'true' });
    expect(Object.keys((await set.live(inVersion('v1', {}))).spec.field)).toHaveLength(isLost ? 1 : 2);
  },
);

const ports = (...keys) =>
  list(record({ port: count, proto: { ...text, default: 'TCP' } }, { required: ['port'] }), {
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': keys,
  });

test("the plan names the item that goes, where a key is left to a changing CRD's default", async () => {
  const field = ports('port', 'proto');
  const { set, crdWith, inVersion } = await deployed({ field }, { field: [{ port: 53, proto: 'UDP' }, { port: 53 }] });
  const next = [crdWith({ field, more: text }), inVersion('v1', { field: [{ port: 53 }], more: 'm' })];
  const { fields } = (await set.plan(next)).objects['Widget/w'];
  const removed = fields.filter(({ op }) => op === 'remove');
  expect(removed.map(({ path }) => path)).toEqual(['.spec.field[port=53,proto="UDP"]']);
});

test("the plan keeps another manager's item in a list that gets other keys", async () => {
  const { set, crdWith, inVersion } = await deployed({ field: ports('port') }, { field: [{ port: 1 }, { port: 2 }] });
  await set.kubectl(['apply', '--server-side', '--field-manager', 'other'], inVersion('v1', { field: [{ port: 9 }] }));
  const field = [{ port: 1 }, { port: 1, proto: 'UDP' }];
  const next = [crdWith({ field: ports('port', 'proto') }), inVersion('v1', { field })];
  const { fields } = (await set.plan(next)).objects['Widget/w'];
  await set.deploy(next);
  const { spec } = await set.live(inVersion('v1', {}));
  expect(spec.field).toContainEqual({ port: 9, proto: 'TCP' });
  expect(fields).toEqual([expect.objectContaining({ after: spec.field })]);
});

test('the plan shows no removal from a map that becomes atomic, and so stays with another manager', async () => {
  const { set, crdWith, inVersion } = await deployed({ field: labels, size: text }, { field: { a: '1' }, size: 'a' });
  await set.edit(inVersion('v1', {}), { spec: { field: { b: '1' } } });
  const next = [crdWith({ field: atomicLabels, size: text }), inVersion('v1', { size: 'b' })];
  expect((await set.plan(next)).objects['Widget/w'].fields.map(({ path }) => path)).toEqual(['.spec.size']);
  await set.deploy(next);
  expect((await set.live(inVersion('v1', {}))).spec.field).toEqual({ a: '1', b: '1' });
});

test('the plan warns if a CRD drops a field that someone else has set', async () => {
  const { set, crdWith, inVersion } = await deployed({ size: text, note: text, spare: text }, { size: 'a' });
  const widgetAsItIs = inVersion('v1', { size: 'a' });
  await set.edit(inVersion('v1', {}), { spec: { note: 'by hand' } });
  expect((await set.plan([crdWith({ size: text, note: text }), widgetAsItIs])).text).not.toContain('are lost');
  expect((await set.plan([crdWith({ size: text }), widgetAsItIs])).text).toMatch(/are lost: \.spec\.note of Widget/);
});

test.each([
  ['map', labels, { a: '1' }, {}],
  ['list', byName, [a1], []],
])('a plan that empties a %s says why it is only partly checked', async (_, field, old, empty) => {
  const { set, crdWith, inVersion } = await deployed({ field }, { field: old });
  const plan = await set.plan([crdWith({ field }), inVersion('v1', { field: empty })]);
  expect(plan.objects['Widget/w'].checked).toBe('partial');
  expect(plan.text).toMatch(/Partly checked.*a patch before the apply/s);
});

test("a CRD's summary calls a field tightened only if that is known", async () => {
  const longRule = 'self != 1000 && '.repeat(9);
  const explained = (message) => ({ ...count, 'x-kubernetes-validations': [{ rule: 'self < 5', message }] });
  const { set, crdWith, inVersion } = await deployed(
    {
      loosened: ruled(count, 'self < 5'),
      reworded: explained('too big'),
      ruled: count,
      freed: ruled(count, 'self < 5'),
      matched: { ...text, pattern: '^a$' },
      widened: count,
      bounded: { ...count, maximum: 9 },
      raised: { ...count, maximum: 5 },
      opened: { ...count, maximum: 5 },
      unbounded: text,
      long: ruled(count, `${longRule}self > 0`),
      longPattern: { ...text, pattern: `^(${'word|'.repeat(30)}old)$` },
    },
    {},
  );
  const next = crdWith({
    loosened: ruled(count, 'self < 9'),
    reworded: explained('too large'),
    ruled: ruled(count, 'self < 5'),
    freed: count,
    matched: { ...text, pattern: '^[ab]$' },
    widened: { type: 'number' },
    bounded: { ...count, maximum: 5 },
    raised: { ...count, maximum: 9, exclusiveMaximum: true },
    opened: { ...count, maximum: 5, exclusiveMaximum: true },
    unbounded: { ...text, minLength: 0 },
    long: ruled(count, `${longRule}self > 5`),
    longPattern: { ...text, pattern: `^(${'word|'.repeat(30)}new)$` },
  });
  const plan = await set.plan([next, inVersion('v1', {})]);
  expect(plan.text).toContain('3 fields tightened, 9 changed');
  expect(plan.text).toContain('.spec.opened tightened');
  expect(plan.text).toMatch(/\.spec\.long changed: .*self > 5" added, .*self > 0" removed/);
  expect(plan.text).toMatch(/\.spec\.longPattern changed: .*old\)\$" → .*new\)\$"/);
  expect(plan.text).toContain('.spec.bounded tightened: maximum 9 → 5');
  expect(plan.text).toContain('.spec.loosened changed: rule "self < 9" added, rule "self < 5" removed');
  expect(plan.text).toContain('.spec.reworded changed: rule "self < 5" changed (message)');
  expect(plan.text).toContain('.spec.ruled tightened: rule "self < 5" added');
  expect(plan.text).toContain('.spec.freed changed: rule "self < 5" removed');
});
