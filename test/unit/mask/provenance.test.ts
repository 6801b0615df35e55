import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { annotationsOf } from '../../../src/github/annotations.ts';
import { renderedSources } from '../../../src/mask/inputs.ts';
import { maskRun } from '../../../src/mask/mask.ts';
import { textMasker } from '../../../src/mask/masking.ts';
import { secretSetValues } from '../../../src/mask/set-values.ts';
import {
  asRun,
  base64,
  created,
  everyOutput,
  failing,
  object,
  planned,
  reportOf,
  secret,
  updated,
} from '../report/plans.ts';

const COMMIT = '9f2c41d7e8a0b3c5d6e7f8091a2b3c4d5e6f7a8b';

function reportWith({ objectsRead = [], secretValues = [], alwaysMasked = [] }, plans, { outcome, ...rest } = {}) {
  const plan = {
    objects: plans.map(({ states: _, ...object }) => object),
    objectsRead: [...objectsRead, ...plans.flatMap(({ states }) => states)],
    secretValues,
    alwaysMasked,
    faults: [],
    notes: [],
    ...rest,
  };
  return maskRun({ sets: [{ command: outcome ? 'apply' : 'plan', subject: { name: 'shop' }, plan, outcome }] }, [])
    .sets[0];
}

const sourcesFor = (inputs, secretValues = []) =>
  renderedSources({ set: [], setString: [], vars: [], secrets: [], ...inputs }, {}, { manifests: [], secretValues });

test('short settings that SOPS decrypted blank out nothing, but a declared secret is always hidden', () => {
  const scrub = textMasker(sourcesFor({ secrets: [{ name: 'A', value: 'off' }] }, ['info', '8080', 'swordfish']), []);
  expect(scrub('info on 8080: swordfish is off')).toBe('info on 8080: (masked) is (masked)');
});

test.each([
  ['zq81-kdLw0pXv', 'ZQ81-KDLW0PXV zq81-kdlw0pxv Zq81-KdLw0pXv'],
  ['straße7Xq', 'STRAßE7XQ straße7xq Straße7Xq'],
  ['987654321', '9.87654321e+08'],
  ['12345678901234567891', '1.2345678901234567e+19 12345678901234567000'],
])('%s from an input is hidden as a template prints it', (value, printed) => {
  const origins = [
    sourcesFor({ secrets: [{ name: 'A', value }] }),
    sourcesFor({ set: [`password=${value}`] }),
    sourcesFor({}, [value]),
  ];
  for (const sources of origins) expect(textMasker(sources, [])(printed)).toBe(printed.replace(/\S+/g, '(masked)'));
});

describe('the set input', () => {
  test.each([
    ['a=Zq7xW3v,b.c[0].d=Kp4nB8m', ['Zq7xW3v', 'Kp4nB8m']],
    [String.raw`a\.b\=c=Zq7\,xW3v`, ['Zq7,xW3v', String.raw`Zq7\,xW3v`]],
    ['a={Zq7xW3v,small,Kp4n=B8m},b=Lm3Jd8s', ['Zq7xW3v', 'Kp4n=B8m', 'Lm3Jd8s']],
    ['a=Zq7x{W3v}==', ['Zq7x{W3v}==']],
    ['a="Zq7xW3v"', ['Zq7xW3v', '"Zq7xW3v"']],
    ['a=Zq7xW3v,Kp4nB8m', ['Zq7xW3v', 'Kp4nB8m']],
    ['host=shop.example.com,phrase=hunter2', ['shop.example.com', 'hunter2']],
    ['db.password=swordfish,pin=1234,mountToken=true', ['swordfish', '1234']],
    ['a=3,b=true,c=null,d=,e=512Mi,f=1h30m,g=v1.2.3,h=0.5', []],
    ['a=production,b=LoadBalancer,c=IfNotPresent,d=eu-west-1,e=gp3,f=pr-123,g=DEBUG', []],
    [`a=${COMMIT},b=${COMMIT.slice(0, 7)},c=sha-${COMMIT.slice(0, 8)}`, []],
    [`a=${COMMIT.replace('9', '8')}`, [COMMIT.replace('9', '8')]],
  ])('of %s, %j are masked', (line, values) => {
    expect(secretSetValues([line], { commit: COMMIT })).toEqual(values);
  });

  test("the SHA of the pull request's head is not masked", () => {
    expect(secretSetValues([`a=${COMMIT}`], { commit: COMMIT.replace('9', '8'), head: COMMIT })).toEqual([]);
  });

  test.each([
    ['a URL', 'https://h/Old-1x9z/a?b=1', 'https://h/Zq7xW3v9/a?b=1', 'https://h/(masked, old)/a?b=1'],
    ['a file', 'a: 1\nb: Old 1x9z\nc: first\n', 'a: 1\nb: Zq7xW3v9\nc: 2\n', 'a: 1\nb: (masked, old)\nc: first\n'],
    ['a list', ['--plan', 'Old-1x9z'], ['--plan', 'Zq7xW3v9'], ['--plan', '(masked, old)']],
    ['a field that held a plain word', 'trial', 'Zq7xW3v9', 'trial'],
  ])('the value that a secret replaces in %s', (_, before, after, shown) => {
    const report = reportWith({ secretValues: ['Zq7xW3v9'] }, [updated('Widget', 'w', { a: before }, { a: after })]);
    expect(report.objects[0].fields[0].before).toEqual(shown);
  });
});

test('no value that is secret by origin reaches any output, in any encoding that the manual names', async () => {
  const value = fc
    .string({ unit: fc.constantFrom(...'aZ9 "\\\'<&é😀$/=,{}!%\t'), maxLength: 12 })
    .map((text) => `K7q${text}X9`);
  const sources = fc.constantFrom(
    (text) => ({ objectsRead: [secret('outside', { a: text })] }),
    (text) => ({ objectsRead: [object('Secret', 'own', { stringData: { a: text } })] }),
    (text) => ({ secretValues: secretSetValues([`a=1,b={x,${text.replace(/[\\,}]/g, '\\$&')}}`], {}) }),
    (text) => sourcesFor({ setString: [`a=${text.replace(/[\\,]/g, '\\$&')}`] }),
    (text) => sourcesFor({ secrets: [{ name: 'A', value: text }], vars: [{ name: 'B', value: text }] }),
    (text) => sourcesFor({}, [text]),
  );
  const spell = fc.constantFrom(
    (text) => text,
    base64,
    (text) => base64(`user:${text} and more`),
    (text) => base64(JSON.stringify({ auth: base64(`user:${text} and more`) })),
    JSON.stringify,
    (text) => JSON.stringify(JSON.stringify(text)),
    (text) => `'${text.replaceAll("'", "''")}'`,
    encodeURIComponent,
  );
  await fc.assert(
    fc.property(value, sources, spell, (text, sourcesOf, spelling) => {
      const spelt = spelling(text);
      const echo = `first line\nsaw ${spelt}\nlast line`;
      const field = { path: ['a', { key: { name: echo } }], op: 'change', before: echo, after: [{ [echo]: echo }] };
      const more = { fields: [field], conflicts: [{ ...field, manager: 'x' }], notes: [echo], needsReview: echo };
      const plan = updated('Pod', 'p', {}, { a: 1 }, more);
      const objects = [{ id: plan.id, state: 'failed', message: echo }];
      const report = reportWith(sourcesOf(text), [plan, failing(object('Pod', 'q'), echo)], {
        outcome: { status: 'failed', reasons: [echo], unreviewed: [echo], objects },
        faults: [{ message: echo }],
        notes: [echo],
        warnings: [echo],
      });
      const progress = textMasker({ objectsRead: [], ...sourcesOf(text) }, [])(echo);
      const printed = [everyOutput(report), JSON.stringify([report, annotationsOf(asRun(report))]), progress].join(
        '\n',
      );
      expect(printed).toContain('last line');
      expect(printed).not.toMatch(/K7q|X9/);
      expect(printed).not.toContain(spelt);
    }),
    { seed: 2, numRuns: 300 },
  );
});

test("a container's log is masked on every line, and stays readable", () => {
  const scrub = textMasker(
    { objectsRead: [secret('db', { password: 'hunter2', level: 'info', pem: 'first Line 1\nsecond Line 2' })] },
    [],
  );
  const log = (...values) =>
    `info connecting with ${values[0]}\r\n${values[1]}\nGET /?api_key=${values[2]} 401\nFATAL: password authentication failed for user "shop"\n`;
  expect(scrub(log('hunter2', 'second Line 2', 'Kp4nB8m'))).toBe(log('(masked)', '(masked)', '(masked)'));
});

test('the stable part of a random field is masked too', () => {
  const stableOf = (manifest, path, after, stable) =>
    reportWith({ secretValues: ['Zq7xW3v9-1234'] }, [
      created(manifest, { fields: [{ path, op: 'add', after, stable }] }),
    ]).objects[0].fields[0].stable;
  const config = object('ConfigMap', 'c');
  expect(stableOf(secret('s', {}), ['data', 'a'], 'a1', 'a?')).toBe('(masked)');
  expect(stableOf(config, ['data', 'a'], 'at 1\nZq7xW3v9-1234', 'at ?\nZq7xW3v9-1234')).toBe('at ?\n(masked)');
  expect(stableOf(config, ['data', 'a'], 'Zq7xW3v9-1234', 'Zq7xW3v9-?')).toBe('(masked)');
});

describe('the note on what a review cannot bind', () => {
  const file = (text) => ({ data: { f: text } });

  test('names each object once, with its fields', () => {
    const plans = [
      planned(secret('db', { a: '1' }), secret('db', { a: '2' })),
      created(object('Pod', 'p', { token: 'x1' })),
    ];
    expect(reportOf(plans).notes).toEqual([
      'Secret shop/db (`.data.a`), Pod shop/p (`.token`): a review cannot bind masked values, so the merge may write others here.',
    ]);
  });

  test('stays short for a large plan', () => {
    const plans = Array.from({ length: 200 }, (_, index) => created(secret(`s${index}`, { a: 'x', b: 'y', c: 'z' })));
    expect(reportOf(plans).notes[0]).toMatch(/^.{0,300} and 195 more: .{0,100}$/);
  });

  test.each([
    ['nothing is masked', [created(object('Pod', 'p', { a: 1 }))], {}],
    [
      'the masked value stays',
      [updated('ConfigMap', 'c', file('token: A\nport: 1\n'), file('token: A\nport: 2\n'))],
      {},
    ],
    ['nothing is merged', [created(secret('s', { a: '1' }))], { command: 'drift' }],
  ])('is absent if %s', (_, plans, options) => {
    expect(reportOf(plans, options).notes).toEqual([]);
  });
});

// A search whose time grew with the square of the text would take minutes for each of these.
test.each([
  'a',
  ' ',
  'password="',
  'token: ',
  '://a:',
  'mysql ',
  '\\"',
  '<password>',
  '${',
  'xoxb-A1b2C3-',
  'aB3/',
  '- ',
])('a long run of %j is searched to its end', (unit) => {
  const text = `${unit.repeat(200_000 / unit.length)}\n\nsaw Zq7xW3v9\n`;
  const report = reportWith({ secretValues: ['Zq7xW3v9'] }, [created(object('ConfigMap', 'c', { data: { a: text } }))]);
  expect(report.objects[0].fields[0].after.slice(-13)).toBe('saw (masked)\n');
});
