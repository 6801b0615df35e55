import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { equal, parseJson } from '../../../src/model/json.ts';
import { descendants, pointerTo, printPath, printServerPath, setAt, valueAt } from '../../../src/model/path.ts';
import { matchesObject, matchesStep, parseObjectPattern, parsePathPattern } from '../../../src/model/pattern.ts';

const seeded = { seed: 1, numRuns: 300 };
const word = fc.string({ minLength: 1 });
const step = fc.oneof(
  word,
  fc.nat(9),
  word.map((name) => ({ key: { name, port: 80 } })),
  word.map((value) => ({ value })),
);

test('a path is printed as the server does, with odd keys quoted', () => {
  const path = ['spec', 'ports', { key: { port: 80, protocol: 'TCP' } }, 'a.b/c', { value: 'x' }, 0];
  expect(printServerPath(path)).toBe('.spec.ports[port=80,protocol="TCP"].a.b/c[="x"][0]');
  expect(printPath(path)).toBe('.spec.ports[port=80,protocol="TCP"]["a.b/c"][="x"][0]');
});

test('any printed path, pasted as a pattern, matches itself', async () => {
  await fc.assert(
    fc.property(fc.array(step, { minLength: 1 }), (path) => {
      expect(parsePathPattern(printPath(path)).map((part, at) => matchesStep(part, path[at]))).toEqual(
        path.map(() => true),
      );
    }),
    seeded,
  );
});

test.each(['.spec..a', '.a[name="x"', '.a b', '.labels.app.kubernetes.io/name', '.a[]'])('%s is no path', (text) => {
  expect(parsePathPattern(text)).toBeUndefined();
});

test.each([
  ['job/*', true],
  ['*/mig*.v1', true],
  ['*', true],
  ['Job/migrate', false],
  ['Job/migrate.v.', false],
  ['CronJob/*', false],
])('%s matches Job/migrate.v1: %s', (text, matches) => {
  expect(matchesObject(parseObjectPattern(text), { kind: 'Job', name: 'migrate.v1' })).toBe(matches);
});

test('what is set at a path is found there and by its pointer, and the original is untouched', async () => {
  await fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 3 }), (value) => {
      const text = JSON.stringify(value);
      for (const [path] of descendants(value)) {
        const changed = setAt(value, path, 'marked');
        const tokens = pointerTo(value, path)
          .split('/')
          .slice(1)
          .map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~'));
        expect([valueAt(changed, path), tokens.reduce((at, token) => at[token], changed)]).toEqual([
          'marked',
          'marked',
        ]);
      }
      expect(JSON.stringify(value)).toBe(text);
    }),
    seeded,
  );
});

test('64-bit integers survive parsing, comparing and writing', async () => {
  await fc.assert(
    fc.property(fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 2n }), (number) => {
      const [text, next] = [number, number + 1n].map((digits) => `{"a":[${digits}]}`);
      expect(JSON.stringify(parseJson(text))).toBe(text);
      expect([equal(parseJson(text), parseJson(text)), equal(parseJson(text), parseJson(next))]).toEqual([true, false]);
    }),
    seeded,
  );
});
