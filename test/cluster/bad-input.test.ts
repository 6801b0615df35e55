import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import {
  annotated,
  configMap,
  deployment,
  object,
  service,
  widget,
  widgetDefinition,
  within,
} from '../support/manifests.ts';
import { newSet } from '../support/set.ts';

test('every fault is told at once, the good object keeps its diff, and nothing is written or pruned', async () => {
  const set = await newSet();
  await set.deploy([configMap('good'), configMap('elsewhere')]);
  set.files.write({ 'k8s/broken.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: elsewhere\n data: {}\n' });
  const env = [
    { name: 'A', value: '1' },
    { name: 'A', value: '2' },
  ];
  const result = await set.apply([
    configMap('good', { key: 'changed' }),
    object('v1', 'ConfigMapp', 'typo'),
    object('policy/v1beta1', 'PodDisruptionBudget', 'removed'),
    deployment('twice', { container: { env } }),
    deployment('misspelt', { replica: 2 }),
    service('invalid', { ports: [{ port: 99999 }] }),
    annotated(configMap('wave'), { 'fieldwise/wave': 'first', 'fieldwise/kep': 'true' }),
    within('no-such-namespace', configMap('homeless')),
    configMap('../secrets/x'),
    await cluster.get(set.inventoryRef),
  ]);
  const errors = Object.fromEntries(Object.entries(result.objects).map(([key, { error }]) => [key, error]));
  expect(errors).toEqual({
    'ConfigMap/good': undefined,
    'ConfigMapp/typo': expect.stringContaining('does not serve v1 ConfigMapp'),
    'PodDisruptionBudget/removed': expect.stringContaining('It serves policy/v1 PodDisruptionBudget'),
    'Deployment/twice': expect.stringContaining('duplicate entries for key [name="A"]'),
    'Deployment/misspelt': expect.stringContaining('.spec.replica: field not declared'),
    'Service/invalid': expect.stringContaining('spec.ports[0].port'),
    'ConfigMap/wave': expect.stringMatching(/fieldwise\/kep is unknown.*fieldwise\/wave must be an integer/),
    'ConfigMap/homeless': expect.stringContaining('no-such-namespace does not exist'),
    'Secret/fieldwise.shop': expect.stringContaining('inventory'),
    'ConfigMap/../secrets/x': expect.stringContaining('may not'),
  });
  expect(result.report.faults).toMatchObject([{ source: { file: 'k8s/broken.yaml', line: 5 } }]);
  expect(result.objects['ConfigMap/good'].fields).toHaveLength(1);
  expect(result.status).toBe('refused');
  expect((await set.live(configMap('good'))).data.key).toBe('value');
  expect(await set.live(configMap('elsewhere'))).toBeDefined();
});

test('the same object twice names both places', async () => {
  const set = await newSet();
  set.files.write({ 'k8s/copy.yaml': set.here(configMap('a')) });
  const { report } = await set.plan([configMap('a')]);
  expect(report.objects.find(({ error }) => error)).toMatchObject({
    source: { file: 'k8s/copy.yaml', line: 1 },
    error: expect.stringContaining('k8s/all.yaml:1'),
  });
});

test('each object goes to its own namespace, and the input is only a default', async () => {
  const [set, other] = [await newSet(), await cluster.namespace()];
  await set.deploy([configMap('a', { at: 'home' }), within(other, configMap('a', { at: 'other' }))]);
  expect((await set.live(configMap('a'))).data.at).toBe('home');
  expect((await set.live(within(other, configMap('a')))).data.at).toBe('other');
});

test('conflicts that the merge will not force fail the plan', async () => {
  const set = await newSet({ 'force-conflicts': false });
  await cluster.apply(set.here(configMap('a', { key: 'theirs' })), { manager: 'other' });
  const result = await set.plan([configMap('a')]);
  expect(result.failed).toBe(true);
  expect(result.text).toContain('would be refused');
});

test("the server's warnings are passed on", async () => {
  const set = await newSet();
  const result = await set.plan([deployment('web', { pod: { nodeSelector: { 'beta.kubernetes.io/os': 'linux' } } })]);
  expect(result.objects['Deployment/web'].notes.join()).toContain('deprecated');
});

test.each([
  ['ConfigMap/app-5k2 .data.licence.txt', '.data["licence.txt"]'],
  ['ConfigMaps/app-5k2 .data', 'ConfigMap/app-5k2 is'],
  ['ConfigMap/app .data', 'end it with *'],
])('the mask %s just misses, so nothing is shown', async (mask, remedy) => {
  const { failed, text } = await (await newSet()).plan([configMap('app-5k2', { 'licence.txt': 'ABCD-1234' })], {
    mask,
  });
  expect([failed, text.includes(remedy), text.includes('ABCD')]).toEqual([true, true, false]);
});

test('a label that is not text is told to take quotes', async () => {
  const { objects } = await (await newSet()).plan([configMap('a', {}, { metadata: { labels: { version: 1.5 } } })]);
  expect(objects['ConfigMap/a'].error).toBe('.metadata.labels.version: must be a string: put its value in quotes.');
});

test("a custom resource's misspelt field is an error, in its metadata too", async () => {
  const set = await newSet();
  const group = `${set.namespace}.test`;
  const crd = widgetDefinition(group, { size: { type: 'integer' } });
  await set.deploy([crd]);
  const misplaced = { ...widget(group, 'meta', {}), metadata: { name: 'meta', label: { a: 'b' } } };
  const { objects } = await set.plan([crd, widget(group, 'spec', { sise: 1 }), misplaced]);
  expect(objects['Widget/spec'].error).toContain('.spec.sise');
  expect(objects['Widget/meta'].error).toContain('.metadata.label');
});
