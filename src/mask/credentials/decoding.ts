import { isUtf8 } from 'node:buffer';
import { cachedIfLong } from '../cached-finder.ts';
import { lineScreen } from './lines.ts';
import type { Finder, Span } from './span.ts';

/** A Docker config in a Secret in a JSON string is three layers deep. */
const DEEPEST = 3;
const SHORTEST_ENCODED = 12;

/** One run of base64, or the lines that a wrapped one takes. */
const BASE64 =
  /(?<![A-Za-z\d+/])(?=[A-Za-z\d+/=]{12})(?:[A-Za-z\d+/]{60,76}\r?\n[ \t]*(?=[A-Za-z\d+/=]+\r?$))*[A-Za-z\d+/]{2,}={0,2}/gm;
const ESCAPE = /\\(?:["\\/nrt]|u[\da-fA-F]{4})/g;

/** The texts that are encoded in a text. */
interface Decoded {
  readonly base64: readonly { readonly span: Span; readonly plain: string }[];
  /** As it reads once JSON's escapes are undone, such as a file in a JSON string. */
  readonly unescaped?: string;
}

/** Random bytes never start with this much valid UTF-8. */
const TELLING_BYTES = 48;

/** A text may be cut within a character, and wrapped base64 may take in the word on the next line, such as `EOF`. */
function isText(bytes: Buffer): boolean {
  if (isUtf8(bytes)) return true;
  return bytes.length > TELLING_BYTES && !/[\0\ufffd]./s.test(bytes.toString('utf8', 0, TELLING_BYTES));
}

function base64In(text: string): Decoded['base64'] {
  const base64: { span: Span; plain: string }[] = [];
  for (const { 0: run, index } of text.matchAll(BASE64)) {
    if (!/[A-Z]/.test(run)) continue;
    const bytes = Buffer.from(run, 'base64');
    if (isText(bytes)) base64.push({ span: [index, index + run.length], plain: bytes.toString() });
  }
  return base64;
}

/** One line of wrapped base64 does not show whether the whole is text. */
const WRAPPED = /[A-Za-z\d+/]{60}\r?$/;
const mayHaveBase64 = lineScreen((line) => WRAPPED.test(line.slice(-61)) || base64In(line).length > 0);

const decode = cachedIfLong((text): Decoded => {
  const base64 = mayHaveBase64(text) ? base64In(text) : [];
  if (!/\\["n]/.test(text)) return { base64 };
  return { base64, unescaped: text.replace(ESCAPE, (sequence) => JSON.parse(`"${sequence}"`)) };
});

/** For each character of a text whose escapes are undone, and for its end, the place in the text as it is. */
function originsIn(text: string, escapes: RegExp): Uint32Array {
  const origins = new Uint32Array(text.length + 1);
  let length = 0;
  let next = 0;
  for (const { 0: sequence, index } of text.matchAll(escapes)) {
    while (next <= index) origins[length++] = next++;
    next = index + sequence.length;
  }
  while (next <= text.length) origins[length++] = next++;
  return origins;
}

/** Where spans of the unescaped text are in the text as it is. Each match of `escapes` stands for one character. */
export function spansBeforeDecoding(spans: readonly Span[], text: string, escapes: RegExp): Span[] {
  if (spans.length === 0) return [];
  const origins = originsIn(text, escapes);
  return spans.map(([start, end]) => [origins[start] ?? 0, origins[end] ?? text.length]);
}

/** Applies a finder to a text, and to the texts that are encoded in it. */
export function findThroughEncodings(text: string, find: Finder, depth = DEEPEST): Span[] {
  if (depth === 0 || text.length < SHORTEST_ENCODED) return find(text);
  const deeper: Finder = (decoded) => findThroughEncodings(decoded, find, depth - 1);
  const { base64, unescaped } = decode(text);
  // A run of base64 is hidden whole if its text holds something to hide.
  const inBase64 = base64.filter(({ plain }) => deeper(plain).length > 0).map(({ span }) => span);
  const inEscaped = unescaped === undefined ? [] : spansBeforeDecoding(deeper(unescaped), text, ESCAPE);
  return [...find(text), ...inBase64, ...inEscaped];
}
