import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { workspace } from '../../support/workspace.ts';
import { configMap, renderFiles, renderIn } from './rendering.ts';

const containing = (...parts: string[]) => parts.map((part) => expect.stringContaining(part));

describe('path', () => {
  const { dir } = workspace({
    'k8s/b.yaml': configMap('b'),
    'k8s/a.yml': configMap('a'),
    'k8s/C.YAML': configMap('c'),
    'k8s/deep/d.json': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'd' } },
    'k8s/deep/empty.yaml': '# Nothing yet.\n',
    'k8s/.hidden/e.yaml': configMap('e'),
    'k8s/README.md': 'Not YAML: [',
    'odd/[id] (1).yaml': configMap('f'),
    'odd/manifest.txt': configMap('g'),
  });
  symlinkSync('..', join(dir, 'k8s/deep/loop'));
  symlinkSync('../k8s/b.yaml', join(dir, 'odd/link.yaml'));

  test.each([
    [['k8s'], 'cabd'],
    [['./k8s/'], 'cabd'],
    [[join(dir, 'k8s')], 'cabd'],
    [['k8s/*'], 'cabd'],
    [['k8s/*.yaml'], 'cb'],
    [['k8s/*.{yml,yaml}'], 'cab'],
    [['**/d.json'], 'd'],
    [['k8s/b.yaml', 'k8s', 'odd/link.yaml'], 'bcad'],
    [['k8s', '!k8s/deep'], 'cab'],
    [['!./k8s/deep/', 'k8s'], 'cab'],
    [['k8s', '!**/*.yaml'], 'ad'],
    [['k8s/.hidden'], 'e'],
    [['odd/[id] (1).yaml', 'odd/manifest.txt'], 'fg'],
    [['odd', '!odd/[id] (1).yaml'], 'b'],
  ])('%j reads %s', async (path, names) => {
    expect(await renderIn(dir, path)).toMatchObject({ names: [...names], errors: [], hasChart: false });
  });

  test('`!**/` reaches outside the working directory', async () => {
    expect((await renderIn(join(dir, 'odd'), ['../k8s', '!**/*.yaml'])).places).toEqual([
      'a ../k8s/a.yml:1',
      'd ../k8s/deep/d.json:1',
    ]);
  });

  test.each([
    [
      ['k8s', 'missing', 'none/*.yaml'],
      ['`missing` in `path` matches nothing', '`none/*.yaml` in `path` matches nothing'],
    ],
    [['k8s', 'k8s/deep/empty.yaml'], ['`k8s/deep/empty.yaml` in `path` holds no objects']],
    [['k8s/*.md'], ['holds no .yaml']],
    [['k8s', '!k8s'], ['not excluded']],
    [['!k8s'], ['nothing to apply']],
  ])('%j is refused', async (path, errors) => {
    expect((await renderIn(dir, path)).errors).toEqual(containing(...errors));
  });

  test('a link to nothing is a fault, not one file less', async () => {
    const broken = workspace({ 'a.yaml': configMap('a') }).dir;
    symlinkSync('gone.yaml', join(broken, 'b.yaml'));
    expect((await renderIn(broken, ['.'])).errors).toEqual(containing('b.yaml cannot be read (ENOENT)'));
  });

  test('`values` and `set` need a chart', async () => {
    const { errors } = await renderIn(dir, ['k8s'], { values: ['v.yaml'], set: ['a=b'] });
    expect(errors).toEqual(containing('`values` is given', '`set` is given'));
  });
});

describe('bytes', () => {
  const text = configMap('a', 'data:\n  k: |\n    Grüße 😀\n');
  const utf16 = () => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');

  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', utf16()],
    ['UTF-16BE', utf16().swap16()],
  ])('%s is read', async (_, bytes) => {
    expect((await renderFiles({ 'a.yaml': bytes })).manifests).toMatchObject([
      { object: { data: { k: 'Grüße 😀\n' } } },
    ]);
  });

  test.each([
    ['Latin-1', Buffer.from(text, 'latin1')],
    ['UTF-16 cut short', utf16().subarray(0, -1)],
    ['UTF-16 with no mark', Buffer.from(configMap('a'), 'utf16le')],
  ])('%s is refused', async (_, bytes) => {
    expect((await renderFiles({ 'a.yaml': bytes })).errors).toEqual(containing('Save it as UTF-8'));
  });
});

describe('documents', () => {
  test.each([0, 70_000])('each item of a List has its type and line, with %i more characters', async (size) => {
    const note = 'x'.repeat(size);
    const { manifests, places } = await renderFiles({
      'a.yaml': `apiVersion: v1\nkind: SecretList\nnote: ${note}\nitems:\n- metadata: &m {name: a}\n\n- kind: Pod\n  metadata: *m\n`,
      'b.json': `{"note": "${note}", "items": [\n{"kind": "PodList", "apiVersion": "v1", "items": [\n{"metadata": {"name": "b"}}]}\n], "kind": "List"}`,
      'c.yaml': 'kind: List\nitems:\n---\napiVersion: x/v1\nkind: AllowList\nmetadata: {name: c}\nitems: [one]\n',
    });
    expect(places).toEqual(['a a.yaml:5', 'a a.yaml:7', 'b b.json:3', 'c c.yaml:4']);
    expect(manifests.map(({ object }) => `${object.apiVersion} ${object.kind}`)).toEqual([
      'v1 Secret',
      'v1 Pod',
      'v1 Pod',
      'x/v1 AllowList',
    ]);
  });

  test.each([
    ['replicas: 3', 'add `!k8s/a.yaml` to `path`'],
    ['- op: add', 'add `!k8s/a.yaml` to `path`'],
    ['apiVersion: v1\nmetadata: {name: a}', 'no `kind`'],
    ['kind: Pod\nmetadata: {name: a}', 'no `apiVersion`'],
    ['apiVersion: v1\nkind: Pod', 'no `metadata.name`'],
    ['apiVersion: v1\nkind: Pod\nmetadata: {generateName: a-}', '`generateName`'],
    [configMap('123'), 'Put it in quotes'],
    [configMap('a', '  namespace: no'), '`metadata.namespace` of ConfigMap a'],
    ['kind: List\nitems: [a]', 'not an object'],
  ])('%j is refused, and the other files are still read', async (text, message) => {
    const result = await renderFiles({ 'k8s/a.yaml': text, 'k8s/b.yaml': configMap('b', '  namespace:') });
    expect(result).toMatchObject({
      names: ['b'],
      errors: containing(message),
      faults: [{ source: { file: 'k8s/a.yaml', line: 1 } }],
    });
  });
});

describe('limits', () => {
  const objects = (count: number) => `${configMap('a')}---\n`.repeat(count);
  const nested = (depth: number) => configMap('a', `v: ${'['.repeat(depth - 1)}1${']'.repeat(depth - 1)}`);
  const bomb = Array.from({ length: 20 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at},`.repeat(9)}]`).join('\n');

  test.each([
    ['objects over two files', { 'a.yaml': objects(5000), 'b.yaml': objects(5001) }, '10,000 objects'],
    ['items', { 'a.yaml': `kind: PodList\nitems:\n${'- metadata: {name: a}\n'.repeat(10_001)}` }, '10,000 objects'],
    [
      'JSON objects',
      { 'a.json': '{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}'.repeat(10_001) },
      '10,000 objects',
    ],
    ['one object', { 'a.yaml': configMap('a', `v: ${'x'.repeat(3 << 20)}`) }, '3 MiB'],
    ['nesting', { 'a.yaml': nested(101) }, '100 levels'],
    ['far deeper nesting', { 'a.yaml': nested(100_000) }, '100 levels'],
    ['nesting by alias', { 'a.yaml': `${nested(100).replace('v: ', 'v: &v ')}\nw: [*v]` }, '100 levels'],
    ['aliases', { 'a.yaml': `a0: &a0 ${'x'.repeat(100)}\n${bomb}` }, 'Aliases expand'],
    ['faults', { 'a.yaml': 'a: 1\n---\n'.repeat(1001) }, '1,000 faults'],
  ])('%s', async (_, files, message) => {
    expect(await renderFiles(files)).toMatchObject({ manifests: [], errors: containing(message) });
  });

  test('bytes over two files', async () => {
    const half = Buffer.alloc(65 << 20, '#');
    expect((await renderFiles({ 'a.yaml': half, 'b.yaml': half })).errors).toEqual(containing('128 MiB'));
  });

  test('a set at the limits is read', async () => {
    const { names, errors } = await renderFiles({ 'a.yaml': objects(9999) + nested(100) });
    expect([names.length, errors]).toEqual([10_000, []]);
  });

  test('a long file gives the event loop a turn, in which it can be cancelled', async () => {
    const controller = new AbortController();
    const { dir } = workspace({
      'a.yaml': `kind: PodList\napiVersion: v1\nitems:\n${'- metadata: {name: a}\n'.repeat(10_000)}`,
    });
    setImmediate(() => controller.abort(new Error('Cancelled.')));
    await expect(renderIn(dir, ['.'], { signal: controller.signal })).rejects.toThrow('Cancelled.');
  });
});

test.runIf(process.env.FIELDWISE_CORPUS)('kube-prometheus has 130 objects, some in typed Lists', async () => {
  const { names, errors } = await renderIn(process.env.FIELDWISE_CORPUS, ['kube-prometheus/v0.17.0']);
  expect([names.length, errors]).toEqual([130, []]);
});

test.each([
  ['!dev-only.yaml', 1],
  ['!k8s/devonly.yml', 1],
  ['!dev-*.yaml', 1],
  ['!**/dev-only.yaml', 0],
  ['!k8s/dev-only.yaml', 0],
  ['!k8s/removed.yaml', 0],
  ['!k8s/prod/dev-only.yaml', 0],
])('%s gets a warning only if it just misses a file', async (line, count) => {
  const named = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });
  const { dir } = workspace({ 'k8s/app.yaml': named('app'), 'k8s/dev-only.yaml': named('dev') });
  const { warnings } = await renderIn(dir, ['k8s', line]);
  expect(warnings).toEqual(Array(count).fill(expect.stringContaining('does not exclude k8s/dev-only.yaml')));
});
