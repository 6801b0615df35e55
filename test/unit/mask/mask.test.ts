import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { textMasker } from '../../../src/mask/masking.ts';
import { LAST_APPLIED } from '../../../src/model/object.ts';
import {
  base64,
  created,
  deleted,
  everyOutput,
  failing,
  json,
  log,
  object,
  planned,
  reportOf,
  secret,
  unchanged,
  updated,
} from '../report/plans.ts';

const VALUE = 'Zq7xW3v';
const shown = (spec, options) => everyOutput(reportOf([created(object('Widget', 'w', { spec }))], options));

describe('credentials', () => {
  test.each([
    { password: VALUE },
    { adminPassword: VALUE },
    { 'client-secret': VALUE },
    { privateKey: VALUE },
    { APIToken: VALUE },
    { password: { value: VALUE } },
    { passwords: [VALUE] },
    { tokens: { ci: VALUE } },
    { env: [{ name: 'PGPASSWORD', value: VALUE }] },
    { env: [{ name: 'SECRET_KEY_BASE', value: VALUE }] },
    { env: [{ name: 'AWS_SECRET_ACCESS_KEY', value: VALUE }] },
    { env: [{ name: 'OPTS', value: `-Xmx1g -Ddb.password=${VALUE} -ea` }] },
    { args: [`--password=${VALUE}`] },
    { args: ['--token', VALUE] },
    { run: `login --api-key ${VALUE} && go` },
    { run: `curl -H "Authorization: Bearer ${VALUE}"` },
    { url: `postgres://app:${VALUE}@db:5432/app` },
    { url: `redis://:p@${VALUE}@db` },
    { url: `https://example.test/?a=1&access_token=${VALUE}` },
    { file: `db:\n  password: two words ${VALUE}\n` },
    { file: `db:\n  password: |\n    one\n    ${VALUE}\n  host: a\n` },
    { file: `env:\n- name: DB_PASSWORD\n  value: ${VALUE}\n` },
    { file: `[db]\npassword = ${VALUE}\n` },
    { file: `db.password:${VALUE}\nport:1\n` },
    { file: `{"db":{"password":"a\\"${VALUE}"}}` },
    { file: `<db><password>${VALUE}</password></db>` },
    { file: `port 6379\nrequirepass ${VALUE}\n` },
    { file: `-----BEGIN RSA PRIVATE KEY-----\n${VALUE}\n-----END RSA PRIVATE KEY-----\n` },
    { template: [{ kind: 'Secret', data: { a: VALUE } }] },
    { template: { stringData: { a: VALUE } } },
  ])('masks %j', (spec) => {
    expect(shown(spec)).not.toContain(VALUE);
    expect(shown(spec)).toContain('(masked)');
  });

  test.each([
    { secretName: 'db' },
    { env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }] },
    { env: [{ name: 'PASSWORD_FILE', value: '/run/db' }] },
    { automountServiceAccountToken: false },
    { volumes: [{ secret: { secretName: 'db', defaultMode: 420, items: [{ key: 'a', path: 'b' }] } }] },
    { serviceAccountToken: { audience: 'vault', expirationSeconds: 600, path: 'token' } },
    { basicAuth: { password: { name: 'db', key: 'admin' } } },
    { imagePullSecrets: [{ name: 'registry' }], secrets: ['tls'], existingSecret: 'db' },
    { args: ['--password=$(PASSWORD)', '--token-ttl=5m', '--use-token', '--verbose'] },
    { tokenUrl: 'https://example.test:8443/token', image: 'example.test/vault-secret:1.2' },
    { openAPIV3Schema: { properties: { password: { type: 'string', pattern: '^a', description: 'token: its use' } } } },
  ])('leaves %j', (spec) => {
    expect(shown(spec)).not.toContain('masked');
  });

  test.each([
    ['a description', (value) => ({ properties: { a: { description: `Such as ${value}.` } } })],
    ['a list', (value) => ({ properties: { a: { enum: [null, 1, value] } } })],
    ['a key', (value) => ({ properties: { [value]: { type: 'string' } } })],
  ])("hides a Secret's value in %s of a schema", (_, schemaWith) => {
    const value = `${VALUE}${VALUE}`;
    const definition = object('Widget', 'w', { spec: { versions: [{ openAPIV3Schema: schemaWith(value) }] } });
    const output = everyOutput(reportOf([created(definition), unchanged(secret('db', { password: value }))]));
    expect(output).toContain('masked');
    expect(output).not.toContain(value);
  });

  test("masks an env value that is reached by its item's key, in a conflict too", () => {
    const field = { path: ['env', { key: { name: 'TOKEN' } }, 'value'], op: 'change', before: 'aXa', after: 'bXb' };
    const plan = updated('Pod', 'p', {}, { a: 1 }, { fields: [field], conflicts: [{ ...field, manager: 'x' }] });
    expect(everyOutput(reportOf([plan]))).not.toMatch(/aXa|bXb/);
  });

  test('masks a credential that a message echoes', () => {
    const job = object('Job', 'j', { spec: { env: [{ name: 'TOKEN', value: 'pw9' }] } });
    const other = object('Pod', 'p', { spec: { password: 'correct-horse' } });
    const report = reportOf([failing(job, 'data.password: Invalid value: pw9, correct-horse'), unchanged(other)]);
    expect(report.objects[0].error).toBe('data.password: Invalid value: (masked), (masked)');
  });
});

describe('Secrets', () => {
  test('no encoding of a value reaches any output', async () => {
    const value = fc
      .string({ unit: fc.constantFrom(...'aZ9 "\\\'<&é😀$/=\t'), minLength: 2 })
      .map((text) => `K7q${text}X9z`);
    const spell = fc.constantFrom((text) => text, base64, JSON.stringify, encodeURIComponent);
    await fc.assert(
      fc.property(value, spell, fc.boolean(), (text, spelling, isLine) => {
        const echo = `<${spelling(text)}>`;
        const held = isLine && spelling !== base64 ? `first line\n  ${text}\nlast line\n` : text;
        const field = {
          path: ['a', { key: { name: echo } }, { value: echo }, echo],
          op: 'add',
          after: [{ [echo]: echo }],
        };
        const plan = updated(
          'Pod',
          'p',
          {},
          { a: 1 },
          { fields: [field], conflicts: [{ ...field, manager: 'x' }], notes: [echo] },
        );
        const outcome = {
          status: 'failed',
          reasons: [echo],
          unreviewed: [echo],
          objects: [{ id: plan.id, state: 'failed', message: echo }],
        };
        const plans = [created(secret('s', { a: held })), plan, failing(object('Pod', 'q'), echo)];
        const output = everyOutput(reportOf(plans, { outcome, faults: [{ message: echo }], notes: [echo] }));
        expect(output).not.toMatch(/K7q|X9z|Szdx/);
      }),
      { seed: 1, numRuns: 150 },
    );
  });

  test.each([
    ['a\x01bcdefgh', String.raw`"a\x01bcdefgh"`, '"(masked)"'],
    ['a<b>&cdefg', String.raw`"a\u003cb\u003e\u0026cdefg"`, '"(masked)"'],
    ['0123456789ab', base64('user:0123456789ab'), '(masked)'],
    ['0123456789ab', `/x/${base64('user:0123456789ab')}`, '/x/dXNlcjow(masked)YWI='],
    ['url: https://a:Inner-Pass@b', 'saw Inner-Pass', 'saw (masked)'],
    ['42', 'Secret shop/s holds 42, not 420', 'Secret shop/s holds (masked), not 420'],
    ['42', 'Pod shop/s waited 42 seconds', 'Pod shop/s waited 42 seconds'],
  ])('hides %j in %j', (value, text, expected) => {
    expect(textMasker({ objectsRead: [secret('s', { a: value })] }, [])(text)).toBe(expected);
  });

  test.each([
    [{ pin: 123456 }, 'Value:123456}'],
    [{ pin: 123456789.5 }, 'Value:1.234567895e+08}'],
    [{ pin: { '1234': ['5678'] } }, 'map[1234:[5678]]'],
    ['1234', 'got "1234"'],
    [['1234'], 'got [1234]'],
  ])('an error about stringData %j names the key and not the value', (stringData, echo) => {
    const [{ error }] = reportOf([failing(object('Secret', 's', { stringData }), `.stringData.pin ${echo}`)]).objects;
    expect(error).toContain('.stringData.pin');
    expect(error).not.toMatch(/\d/);
  });

  test('a changed value shows that it changed', () => {
    const report = reportOf([planned(secret('s', { a: '1' }), secret('s', { a: '2' }))]);
    expect(report.objects[0].fields).toEqual([
      { path: ['data', 'a'], op: 'change', before: '(masked, old)', after: '(masked, new)' },
    ]);
  });

  test.each([
    ['one of two changes', 'token: A\npassword: B\n', 'token: A\npassword: C\n', ['password']],
    ['two trade places', 'token: A\npassword: B\n', 'token: B\npassword: A\n', ['token', 'password']],
    ['only their neighbour changes', 'token: A\nport: 1\n', 'token: A\nport: 2\n', []],
  ])('in a file, when %s', (_, before, after, keys) => {
    const text = log(reportOf([updated('ConfigMap', 'c', { data: { f: before } }, { data: { f: after } })]));
    expect([...text.matchAll(/\+ (\w+): \(masked, new\)/g)].map(([, key]) => key)).toEqual(keys);
  });

  test('the last-applied annotation is never shown, and what it holds is hidden elsewhere', () => {
    const annotations = { [LAST_APPLIED]: JSON.stringify({ stringData: { gone: 'Former-Value' } }) };
    const fields = [
      { path: ['metadata', 'annotations', LAST_APPLIED], op: 'remove', before: 'Former' },
      { path: ['metadata', 'annotations'], op: 'remove', before: annotations },
    ];
    const plan = updated(
      'Secret',
      's',
      { metadata: { annotations } },
      { type: 'a' },
      { fields, notes: ['Former-Value'] },
    );
    expect(everyOutput(reportOf([plan]))).not.toMatch(/Former|last-applied/);
  });

  test('a value that is a common name leaves identities and paths usable', () => {
    const values = secret('s', { user: 'postgres', word: 'template', key: 'f00d4b1d9e77' });
    const plans = [
      unchanged(values),
      created(object('Pod', 'postgres-0', { template: 1 })),
      deleted(object('Pod', 'job-f00d4b1d9e77')),
    ];
    const { objects } = JSON.parse(json(reportOf(plans)));
    expect(objects.map(({ name }) => name)).toEqual(['s', 'postgres-0', 'job-(masked)']);
    expect(objects[1].fields[0].path).toBe('.template');
  });
});

test.each([
  ['Widget/w .spec.a', { a: VALUE }],
  ['Widget/* .spec', { a: { b: [VALUE] } }],
  ['*/* .spec.items[name="x"].v', { items: [{ name: 'x', v: VALUE }] }],
  ['Widget/w .spec.items[*].v', { items: [{ v: VALUE }] }],
  ['Widget/w .spec.a', { a: `long ${VALUE}`, echo: `a long ${VALUE}` }],
])('mask: %s', (pattern, spec) => {
  expect(shown(spec)).toContain(VALUE);
  expect(shown(spec, { mask: [pattern] })).not.toContain(VALUE);
});

test.each([
  ['changes', [created(object('Pod', 'p'))], {}, false],
  ['a fault', [], { faults: [{ message: 'no' }] }, true],
  ['an object in error', [failing(object('Pod', 'p'), 'no')], {}, true],
  ['drift', [created(object('Pod', 'p'))], { command: 'drift' }, true],
  ['no drift', [unchanged(object('Pod', 'p'))], { command: 'drift' }, false],
  ['a refusal', [], { outcome: { status: 'refused', reasons: [], objects: [], unreviewed: [] } }, true],
])('whether %s fails the step', (_, plans, options, failed) => {
  expect(reportOf(plans, options).failed).toBe(failed);
});

test('plan-file follows the contract', () => {
  const path = ['spec', 'containers', { key: { name: 'app' } }, 'image'];
  const change = { op: 'change', before: 'shop:hotfix', after: 'shop:2' };
  const source = { file: 'k8s/web.yaml', line: 1 };
  const plan = updated(
    'Deployment',
    'web',
    {},
    { a: 1 },
    { source, fields: [{ path, ...change }], conflicts: [{ path, manager: 'kubectl-set', time: 'x' }] },
  );
  const printed = '.spec.containers[name="app"].image';
  expect(JSON.parse(json(reportOf([plan])))).toEqual({
    version: 1,
    name: 'shop',
    command: 'plan',
    review: expect.any(Object),
    checksum: expect.any(String),
    objects: [
      {
        set: 'shop',
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        namespace: 'shop',
        name: 'web',
        action: 'update',
        checked: 'server',
        source,
        fields: [{ path: printed, ...change }],
        conflicts: [{ path: printed, manager: 'kubectl-set' }],
        notes: [],
      },
    ],
    errors: [],
    warnings: [],
    notes: [],
  });
});
