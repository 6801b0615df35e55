import { hash } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { textMasker } from '../../../src/mask/masking.ts';
import { base64, comment, created, json, object, reportOf, secret } from '../report/plans.ts';

const textOf = (characters, minLength, maxLength) =>
  fc.string({ unit: fc.constantFrom(...characters), minLength, maxLength, size: 'max' });
/** Some have no run of six plain characters, and some are longer than a piece. */
const line = fc.oneof(textOf('abcXYZ789-. "<&é', 12, 60), textOf('aZ7!"', 12, 30), textOf('abcXYZ789+', 300, 600));
const file = fc.array(
  line.map((text) => `!${text}!`),
  { minLength: 30, maxLength: 40 },
);

const FORMS = [(text) => text, (text) => JSON.stringify(text).slice(1, -1), encodeURIComponent];
const maskerFor = (lines) => textMasker({ objectsRead: [secret('files', { 'app.conf': lines.join('\n') })] }, []);

test('each line of a long file in a Secret is hidden in the first text that has it, in any form', async () => {
  await fc.assert(
    fc.property(file, fc.nat(), fc.constantFrom(...FORMS), fc.constantFrom(1, 300), (lines, index, form, width) => {
      const around = '~'.repeat(width);
      const text = around + form(lines[index % lines.length]) + around;
      expect(maskerFor(lines)(text)).toBe(`${around}(masked)${around}`);
    }),
    { seed: 7, numRuns: 150 },
  );
});

test('a long file in a Secret is hidden whole, also after shorter texts have been searched', async () => {
  await fc.assert(
    fc.property(file, fc.constantFrom(...FORMS, base64), (lines, form) => {
      const mask = maskerFor(['ok', ...lines, 'ok']);
      expect(mask('ok')).toBe('ok');
      expect(mask(form(['ok', ...lines, 'ok'].join('\n')))).toBe('(masked)');
    }),
    { seed: 7, numRuns: 40 },
  );
});

test("a long line's start is hidden where the rest is cut off", () => {
  const long = `${'aZ7+'.repeat(100)}the-only-plain-run`;
  expect(maskerFor([long, 'ok'])(long.slice(0, 256))).toBe('(masked)');
});

test.each([
  ['on one line', base64('password: Zq7xW3vKp4nB8m')],
  ['wrapped', base64(`${'é'.repeat(22)}\npassword: Zq7xW3vKp4nB8m\n${'é'.repeat(40)}`).replace(/.{1,64}/g, '\n  $&')],
])('base64 that holds a credential is hidden in a large file, %s', (_, encoded) => {
  const filler = '# ---\n'.repeat(800);
  const data = { 'app.yaml': `${filler}extra: ${encoded}\n${filler}` };
  const report = reportOf([created(object('ConfigMap', 'app', { data }))]);
  expect(json(report)).toContain('(masked)');
  for (const piece of encoded.trim().split(/\s+/)) expect(json(report) + comment(report)).not.toContain(piece);
});

const noise = (length) => hash('shake256', String(length), { outputLength: length, outputEncoding: 'buffer' });
const wrapped = (text, width, gap) => text.match(new RegExp(`.{1,${width}}`, 'g')).join(gap);

/** The value of a ConfigMap as the report shows it, beside a Secret that holds these bytes. */
function shownBeside(bytes, text) {
  const holder = object('Secret', 'keys', { data: { blob: Buffer.from(bytes).toString('base64') } });
  const report = reportOf([created(holder), created(object('ConfigMap', 'app', { data: { note: text } }))]);
  return JSON.parse(json(report)).objects[1].fields.at(-1).after;
}

const VALUES = {
  'a binary key': noise(60),
  'a keystore': noise(1000),
  'a token': noise(60).toString('hex'),
  'a long token': noise(900).toString('hex'),
  'Cyrillic text': String.fromCharCode(...[...noise(700)].map((byte) => 0x430 + (byte % 32))),
};

test.each(Object.entries(VALUES))('%s is hidden in wrapped and in URL-safe base64', (_, value) => {
  const encoded = Buffer.from(value).toString('base64');
  const copies = [
    Buffer.from(value).toString('base64url'),
    ...[4, 16, 21].flatMap((width) => ['\n', '\r\n', '\n    '].map((gap) => wrapped(encoded, width, gap))),
    ...[64, 76].flatMap((width) =>
      ['\n', '\r\n', '\n    ', ' ', '\\n', '\\\n'].map((gap) => wrapped(encoded, width, gap)),
    ),
  ];
  for (const copy of copies) {
    expect(shownBeside(value, `cat <<EOF\n${copy}\nEOF\n`)).toBe('cat <<EOF\n(masked)\nEOF\n');
  }
});

test('a long value at the end of a line leaves the next line as it is', () => {
  const value = VALUES['a token'];
  expect(shownBeside(value, `db:\n  a: ${value}\n  b: c\n`)).toBe('db:\n  a: (masked)\n  b: c\n');
});

test.each([57, 114])('the line after the base64 of a value of %i characters is shown', (length) => {
  const value = noise(length).toString('hex').slice(0, length);
  for (const next of ['\n/bin/true\nexit\n', '\nEOF\n', '\nDEBUG=true\n', ' and more']) {
    expect(shownBeside(value, wrapped(base64(value), 76, '\n') + next)).toBe(`(masked)${next}`);
  }
});

test.each([
  ['base64 -d <<EOF\n', '\n', '\nEOF\n'],
  ['echo "', '\n', '" | base64 -d\n'],
  ['{"blob":"', '\\r\\n', '"}'],
  ['echo ', '\\\n', ' | base64 -d\n'],
  ['blob: ', ' ', '\nnext: 1\n'],
])('a private key that no Secret has is hidden in wrapped base64, after %j', (before, gap, after) => {
  const lines = wrapped(noise(600).toString('base64'), 64, '\n');
  const key = `-----BEGIN PRIVATE KEY-----\n${lines}\n-----END PRIVATE KEY-----\n`;
  for (const text of [key, key.padEnd(57 * 16, '\n')]) {
    expect(shownBeside('unrelated', before + wrapped(base64(text), 76, gap) + after)).toBe(`${before}(masked)${after}`);
  }
});

test.each([64, 3000])('a binary value of %i bytes is hidden in the base64 of a longer one', (length) => {
  const value = noise(length);
  for (const prefix of ['', 'u', 'u:']) {
    const copy = Buffer.concat([Buffer.from(prefix), value, Buffer.from('!!')]).toString('base64');
    expect(shownBeside(value, copy)).toMatch(/^.{0,4}\(masked\).{0,8}$/);
  }
});

test('no end of a copy shows, wherever it is cut from a long value', async () => {
  const value = noise(1500).toString('hex');
  await fc.assert(
    fc.property(fc.nat(2000), fc.integer({ min: 511, max: 1000 }), (start, length) => {
      const shown = shownBeside(value, `starts ${value.slice(start, start + length)} stops`);
      // A character or two beside the copy may be hidden with it.
      expect(shown).toMatch(/^sta[rts ]*\(masked\)[ sto]*ps$/);
    }),
    { seed: 7, numRuns: 40 },
  );
});

test.each([' ', '\n'])('base64 that holds a credential is hidden between two checksums, parted by %j', (gap) => {
  const checksum = noise(32).toString('hex');
  const encoded = base64('password: Zq7xW3vKp4nB8m'.padEnd(48, '\n'));
  expect(shownBeside('unrelated', [checksum, encoded, checksum].join(gap))).toBe(
    [checksum, '(masked)', checksum].join(gap),
  );
});
