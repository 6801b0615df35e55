import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeSpans } from '../../../src/mask/credentials/span.ts';
import { StringMatcher } from '../../../src/mask/string-matcher.ts';

const textOf = (characters, minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength, maxLength, size: 'max' });
const around = textOf('xyz \n', 0, 300);

test('a string of any length is found exactly where it stands, and not once a character of it differs', async () => {
  await fc.assert(
    fc.property(textOf('0123456789abcdefé', 20, 900), around, around, fc.nat(), (wanted, before, after, position) => {
      const matcher = new StringMatcher(6);
      matcher.add(wanted);
      const found = mergeSpans(matcher.findIn(before + wanted + after));
      expect(found).toEqual([[before.length, before.length + wanted.length]]);

      const at = position % wanted.length;
      const edited = `${wanted.slice(0, at)}!${wanted.slice(at + 1)}`;
      expect(matcher.findIn(edited).filter(([start, end]) => start <= at && at < end)).toEqual([]);
    }),
    { seed: 5, numRuns: 100 },
  );
});

test('every piece of a long string is found, in a text made of parts of such strings', async () => {
  const part = fc.tuple(fc.nat(), fc.nat(700), fc.nat(700), textOf('ab\u0161x', 0, 3));
  const strings = fc.array(textOf('abcd \n', 257, 700), { minLength: 1, maxLength: 3 });
  let matches = 0;
  await fc.assert(
    fc.property(strings, fc.array(part, { maxLength: 8 }), (wanted, parts) => {
      const text = parts
        .map(([which, from, length, gap]) => wanted[which % wanted.length].slice(from, from + length) + gap)
        .join('');
      const startsOf = ({ length }) =>
        Array.from({ length: Math.ceil(length / 256) }, (_, index) => Math.min(index * 256, length - 256));
      const pieces = new Set(wanted.flatMap((one) => startsOf(one).map((start) => one.slice(start, start + 256))));
      const expected = Array.from(text, (_, start) => [start, start + 256]).filter((span) =>
        pieces.has(text.slice(...span)),
      );
      const matcher = new StringMatcher(6);
      for (const one of wanted) matcher.add(one);
      const found = matcher.findIn(text);
      expect(found).toHaveLength(expected.length);
      for (const [index, [start, end]] of expected.entries()) {
        expect(found[index][0]).toBeLessThanOrEqual(start);
        expect(found[index][1]).toBeGreaterThanOrEqual(end);
      }
      matches += expected.length;
    }),
    { seed: 6, numRuns: 300 },
  );
  expect(matches).toBeGreaterThan(50);
});
