import { readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { prepareValues } from '../../../src/render/helm/values.ts';
import { readYaml } from '../../../src/render/yaml/yaml.ts';
import { workspace } from '../../support/workspace.ts';
import { renderFiles } from './rendering.ts';

/** The tests write `@{` for the start of a placeholder, which a linter takes for a mistake in a string. */
const dollars = (text) => text.replaceAll('@{', () => '${');
const listOf = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));
const VARS = { DOMAIN: 'shop.example.com', SHA: '1234567', EMPTY: '', N: '3', ON: 'false', NESTED: dollars('@{SHA}') };
const object = (kind, rest, metadata = {}) => ({
  apiVersion: 'v1',
  kind,
  metadata: { name: 'a', ...metadata },
  ...rest,
});

async function fill(objects, vars = VARS, secrets = {}) {
  const text = dollars(
    [objects]
      .flat()
      .map((each) => JSON.stringify(each))
      .join('\n---\n'),
  );
  const rendered = await renderFiles({ 'a.yaml': text }, ['.'], { vars: listOf(vars), secrets: listOf(secrets) });
  return { ...rendered, last: rendered.manifests.at(-1)?.object };
}

describe('in manifests', () => {
  test.each([
    ['@{SHA}', '1234567'],
    ['@{EMPTY:=a} @{EMPTY:-b} @{EMPTY=c} @{N:=d}', 'a b c 3'],
    ['@{OTHER:=@{DOMAIN}} @{OTHER} $OTHER $DOMAIN @{DOMAIN.x}', 'shop.example.com @{OTHER} $OTHER $DOMAIN @{DOMAIN.x}'],
    ['@{SHA:0:3} @{SHA:5} @{SHA: -2} @{SHA:1:-1} @{#SHA}', '123 67 67 23456 7'],
    [
      '@{DOMAIN/./-} @{DOMAIN//./-} @{DOMAIN/#shop/$&} @{DOMAIN/%.com}',
      'shop-example.com shop-example-com $&.example.com shop.example',
    ],
    ['@{DOMAIN#*.} @{DOMAIN##*.} @{DOMAIN%.*} @{DOMAIN%%.*}', 'example.com com shop.example shop'],
    ['@{ON^} @{ON^^}', 'False FALSE'],
    ['$@{SHA} $@{OTHER} $@{OTHER:=a} $$ @{NESTED}', '@{SHA} $@{OTHER} @{OTHER:=a} $$ @{SHA}'],
    ['a=@{1:-x} @{X:=y}\n@{X%%.*} @{list[@]} @{X:-@{N}}', 'a=@{1:-x} @{X:=y}\n@{X%%.*} @{list[@]} @{X:-3}'],
  ])('%j becomes %j', async (written, expected) => {
    const { last, errors } = await fill(object('ConfigMap', { data: { a: written } }));
    expect(errors).toEqual([]);
    expect(last.data.a).toBe(dollars(expected));
  });

  test('a default in args is left for the shell, and an env value stays text', async () => {
    const container = { args: ['@{X:=a} @{N}'], env: [{ name: 'A', value: '@{N}' }] };
    const { last } = await fill(object('Pod', { spec: { containers: [container] } }));
    expect(last.spec.containers).toEqual([{ args: [dollars('@{X:=a} 3')], env: [{ name: 'A', value: '3' }] }]);
  });

  test.each([
    [
      'a label',
      object('ConfigMap', { a: '@{N}' }, { labels: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } }),
      VARS,
    ],
    [
      'an annotation',
      object('ConfigMap', { a: '@{N}' }, { annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } }),
      VARS,
    ],
    ['a CRD', object('CustomResourceDefinition', { apiVersion: 'apiextensions.k8s.io/v1', a: '@{N}' }), VARS],
    ['no variables', object('ConfigMap', { a: '@{N:=1}' }, { name: '@{X}' }), {}],
  ])('nothing is replaced with %s', async (_, manifest, vars) => {
    const { last, errors } = await fill(manifest, vars);
    expect([last.a, errors]).toEqual([dollars(manifest.a), []]);
  });

  test("names, keys, labels and a Secret's data are filled", async () => {
    const data = { 'k@{N}': btoa(dollars('pw=@{PW}')), given: '@{ENCODED}', other: '/w==' };
    const metadata = { name: 'a-@{N}', namespace: '@{SHA}', labels: { sha: '@{SHA}' } };
    const { last, secretValues } = await fill(object('Secret', { data }, metadata), VARS, { PW: 'x', ENCODED: 'YQ==' });
    expect(last.metadata).toEqual({ name: 'a-3', namespace: '1234567', labels: { sha: '1234567' } });
    expect(last.data).toEqual({ k3: btoa('pw=x'), given: 'YQ==', other: '/w==' });
    expect(secretValues).toEqual(['x', 'YQ==']);
  });

  test("a CRD of the set says what its resource's fields need", async () => {
    const properties = {
      count: { type: 'integer' },
      id: { type: 'string' },
      on: { type: 'boolean' },
      port: { 'x-kubernetes-int-or-string': true },
    };
    const schema = { openAPIV3Schema: { properties: { spec: { properties } } } };
    const spec = { group: 'example.com', names: { kind: 'Widget' }, versions: [{ name: 'v1', schema }] };
    const free = { count: '@{N}', sha: '@{SHA}', tag: '@{N}' };
    const { last } = await fill([
      object('CustomResourceDefinition', { apiVersion: 'apiextensions.k8s.io/v1', spec }),
      object('Widget', {
        apiVersion: 'example.com/v1',
        spec: { count: '@{SHA}', id: '@{N}', on: '@{ON}', port: '80@{N}', free },
      }),
    ]);
    expect(last.spec).toEqual({
      count: 1234567,
      id: '3',
      on: false,
      port: 803,
      free: { count: 3, sha: '1234567', tag: '3' },
    });
  });

  test('all faults are reported at once, and a misspelt name is pointed out', async () => {
    const { errors, warnings } = await fill(
      [
        object('Pod', { spec: { containers: [{ image: 'a:@{SAH}' }] } }, { name: '@{WHO}', namespace: '@{EMPTY}' }),
        object('Secret', { data: { a: '@{DOMAIN}' }, stringData: { 3: '@{N:?no}', '@{N}': '@{DOMIAN} @{HOME}' } }),
      ],
      VARS,
      { ON: 'x' },
    );
    expect(errors).toEqual(
      [
        '`ON` is given more than once, in `vars` and `secrets`',
        'a.yaml:1 `.metadata.name` of Pod @{WHO} has `@{WHO}`, which is not in',
        'has `@{SAH}`, which is not in `vars` or `secrets`. Did you mean `SHA`?',
        '`.metadata.namespace` of Pod @{WHO} is empty',
        'a.yaml:3 `.data.a` of Secret a is not base64',
        'has a form of `@{N}` that is not supported',
        'has two keys that are the same',
      ].map((part) => expect.stringContaining(dollars(part))),
    );
    expect(warnings).toEqual([expect.stringMatching(/^a.yaml:3: .*DOMIAN.*Did you mean `DOMAIN`/)]);
  });
});

describe('mistakes', () => {
  const pod = (container, metadata) => object('Pod', { spec: { containers: [container] } }, metadata);

  test.each([
    [pod({ image: 'x/y:@{EMPTY}' }), 'its tag is empty'],
    [pod({ image: '@{EMPTY}/y:1' }), 'repository is empty'],
    [pod({ image: 'x/y:@{DOMAIN}+1' }), 'a tag is at most'],
    [pod({}, { name: 'a-@{EMPTY}' }), 'a name is'],
    [pod({}, { namespace: '@{DOMAIN}' }), 'a namespace is'],
    [pod({ envFrom: [{ secretRef: { name: '@{EMPTY}-db' } }] }), 'a name is'],
  ])('%j is left invalid', async (manifest, reason) => {
    expect((await fill(manifest)).errors).toEqual([
      expect.stringMatching(`^a.yaml:1 .* once it is filled: .*${reason}`),
    ]);
  });

  test('fields that allow more are not refused', async () => {
    const { errors } = await fill([
      pod({ image: 'x/y:1@{EMPTY}', env: [{ name: 'A_@{N}' }] }),
      object('Role', { apiVersion: 'rbac.authorization.k8s.io/v1' }, { name: 'a:@{N}' }),
      object('Host', { apiVersion: 'example.com/v1', spec: { image: 'https://@{DOMAIN}/a.iso' } }),
    ]);
    expect(errors).toEqual([]);
  });

  test.each([
    ['Secret', 'data'],
    ['ConfigMap', 'binaryData'],
  ])('a Latin-1 file in a %s is filled, and a binary one is not', async (kind, field) => {
    const encoded = (text) => Buffer.from(dollars(text), 'latin1').toString('base64');
    const holder = object(kind, { [field]: { text: encoded('f\xfcr=@{N}'), binary: encoded('\0\xfc@{N}') } });
    expect((await fill(holder)).last[field]).toEqual({ text: encoded('f\xfcr=3'), binary: encoded('\0\xfc@{N}') });
    expect((await fill(holder, { N: 'ü' })).errors).toEqual([expect.stringContaining('Save its file as UTF-8')]);
    const { errors } = await fill(holder, {}, { N: 'short' });
    expect(errors).toEqual(kind === 'Secret' ? [] : [expect.stringContaining('cannot be masked')]);
    const withDefault = object(kind, { [field]: { text: encoded('@{N:-M\xfcnchen}') } });
    expect((await fill(withDefault)).last[field]).toEqual({ text: encoded('3') });
  });

  test.each([
    [{ FILE: 'DB_HOST=db', DB_PASS: 'second line' }, 1],
    [{ FILE: '# settings', DB_PASS: 'second line' }, 1],
    [{ FILE: 'DB_HOST=db', USED: 'a value' }, 0],
    [{ UNUSED: 'a value', FILE: 'DB_HOST=db' }, 0],
    [{ FILE: 'Server=db;Password=a', UNUSED: 'a value' }, 0],
    [{ FILE: 'host=db', UNUSED: 'a value' }, 0],
    [{ FILE: 'HOST=db USER=api', UNUSED: 'a value' }, 0],
    [{ FILE: 'tR7x=9Lq!vB2#mZ', UNUSED: 'a value' }, 0],
    [{ FILE: 'TOKEN=a', UNUSED: 'TOKEN=b' }, 0],
    [{ FILE: 'YQ==', UNUSED: 'a value' }, 0],
  ])('a file that was pasted into `secrets` is noticed: %j', async (secrets, count) => {
    const { errors } = await fill(object('Secret', { stringData: { a: '@{FILE} @{USED}' } }), {}, secrets);
    expect(errors).toEqual(Array(count).fill(expect.stringContaining('looks like the first line of a file')));
  });

  test('an empty secret that is used, and an unfilled Secret, get a warning', async () => {
    const stringData = { a: '@{UNSET}', b: '@{TOKEN}', c: '@{OPTIONAL:=}', d: '$@{UNUSED}', e: 'cd @{HOME}' };
    const manifest = object('Secret', { stringData, data: { f: btoa(dollars('@{KEY}')) } });
    expect((await fill(manifest, {}, { UNSET: '', OPTIONAL: '', UNUSED: '' })).warnings).toEqual([
      expect.stringContaining('a.yaml:1: `.stringData.a` of Secret a uses `UNSET`, which is empty'),
      expect.stringContaining('a.yaml:1: `.data.f` of Secret a is only a placeholder for `KEY`'),
      expect.stringContaining('`.stringData.b` of Secret a is only a placeholder for `TOKEN`'),
    ]);
    expect((await fill(manifest, {})).warnings).toContainEqual(expect.stringContaining('`TOKEN`'));
  });

  test.each(['[--x, @{A}]', '{a: x@{A}}', '[\n  a,\n  --b=@{A},\n  ]'])('%j needs quotes', async (value) => {
    const { errors } = await renderFiles({ 'a.yaml': dollars(`args: ${value}\n`) });
    expect(errors).toEqual([expect.stringContaining('a placeholder needs quotes')]);
  });
});

async function valuesOf(text, vars = VARS, request = {}) {
  const { dir } = workspace({ 'values.yaml': dollars(text) });
  const inputs = { cwd: dir, path: [], values: ['values.yaml'], set: [], setString: [], secrets: [], ...request };
  const values = await prepareValues({ ...inputs, vars: listOf(vars) }, dir);
  const copy = readFileSync([...values.copies.keys()][0], 'utf8');
  return { ...values, copy, value: readYaml(copy, 'copy').documents[0]?.value };
}

const STYLES = `# @{V:?a comment}
plain: &a x @{V} # note
single: 'x @{V}'
double: "x @{V}"
alias: *a
folded: x
  @{V}
block: |- # a | b
  x @{V}

list:
- >-
  x
  @{V}
- ["x @{V}"]
last: 1
`;

describe('in values', () => {
  test('only a bare small integer, true or false is not text', async () => {
    const text = 'a: @{N}\nb: "@{N}"\nc: @{ON}\nd: @{SHA}\ne: @{EMPTY}\nimage:\n  tag: @{N}\nenv:\n- value: @{ON}\n';
    const expected = { a: 3, b: '3', c: false, d: '1234567', e: '', image: { tag: '3' }, env: [{ value: 'false' }] };
    expect((await valuesOf(text)).value).toEqual(expected);
  });

  test('a tag asks for any other number', async () => {
    expect((await valuesOf('a: !!int @{SHA}\nb: !!float @{N}.5\n')).value).toEqual({ a: 1234567, b: 3.5 });
  });

  test('a fault has the line of the file', async () => {
    const { faults } = await valuesOf('a: |\n  @{N}\n  b\nimage:\n  tag: @{TAG}\n');
    expect(faults).toMatchObject([{ source: { file: 'values.yaml', line: 5 } }]);
    expect((await valuesOf('a: 1\nb: [@{N}]\n')).faults).toMatchObject([
      { message: expect.stringContaining('needs quotes'), source: { line: 2 } },
    ]);
  });

  test('a value in set cannot set another key', async () => {
    const set = ['a=@{V},b=@{N},c=1', 'd={@{V},x}'].map(dollars);
    const { flags } = await valuesOf('', { V: '{1,e=2}', N: '3' }, { set, setString: [dollars('f=@{N}'), 'g=1'] });
    expect(flags.slice(1)).toEqual([
      String.raw`--set-string=a=\{1\,e=2\}`,
      '--set=b=3',
      '--set=c=1',
      String.raw`--set-string=d={\{1\,e=2\},x}`,
      '--set-string=f=3',
      '--set-string=g=1',
    ]);
  });
});

test('any value arrives as it is, once, and moves no line', async () => {
  const unit = fc.constantFrom(
    ...'a1 :#\'"\\\n\t{}[]&*!|>-,$é😀\u0085\u2028',
    '$&',
    '\n---\n',
    dollars('@{V}'),
    dollars('@{X:=y}'),
  );
  await fc.assert(
    fc.asyncProperty(fc.string({ unit, maxLength: 12 }), fc.constantFrom('\n', '\r\n', '\r'), async (V, newline) => {
      const x = `x ${V}`;
      const { value, copy } = await valuesOf(STYLES.replaceAll('\n', newline), { V });
      expect(value).toEqual({ plain: x, single: x, double: x, alias: x, folded: x, block: x, list: [x, [x]], last: 1 });
      expect(copy.split('\n').length).toBe(STYLES.split('\n').length);
      const { last } = await fill(object('ConfigMap', { data: { a: 'x @{V}', b: '$@{V}' } }), { V });
      expect(last.data).toEqual({ a: x, b: dollars('@{V}') });
    }),
    { seed: 1, numRuns: 60 },
  );
});
