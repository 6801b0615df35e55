import { isUtf8 } from 'node:buffer';
import { cachedIfLong } from '../cached-finder.ts';
import { lineScreen } from './lines.ts';
import type { Finder, Span } from './span.ts';

/** A Docker config in a Secret in a JSON string is three layers deep. */
const DEEPEST = 3;
const SHORTEST_ENCODED = 12;

const DIGIT = String.raw`[A-Za-z\d+/]`;
/** A backslash continues the line, or the next line is all base64, up to its end or a closing quote. */
const LINE_BREAK = String.raw`\\\r?\n[ \t]*|\r?\n[ \t]*(?=${DIGIT}+={0,2}(?:["']|\r?$))`;
/** YAML folds a line's end into a space. Only whole groups of four count after it, since any word may follow. */
const FOLD = String.raw` (?=(?:${DIGIT}{4}){0,18}(?:${DIGIT}{4}|${DIGIT}{3}=|${DIGIT}{2}==)(?:["' ]|\r?$))`;
/** One run of base64, or the lines that a wrapped one takes. */
const BASE64 = new RegExp(
  String.raw`(?<!${DIGIT})(?=[A-Za-z\d+/=]{12})(?:${DIGIT}{60,76}(?:${LINE_BREAK}|${FOLD}))*${DIGIT}{2,}={0,2}`,
  'gm',
);
const ESCAPE = /\\(?:["\\/nrt]|u[\da-fA-F]{4})/g;

interface Base64Text {
  readonly span: Span;
  readonly plain: string;
}

/** The texts that are encoded in a text. */
interface Decoded {
  readonly base64: readonly Base64Text[];
  /** As it reads once JSON's escapes are undone, such as a file in a JSON string. */
  readonly unescaped?: string;
}

const LINE = new RegExp(`${DIGIT}+=*`, 'g');

function decodeAt(text: string, span: Span): Base64Text | undefined {
  const bytes = Buffer.from(text.slice(...span), 'base64');
  return isUtf8(bytes) ? { span, plain: bytes.toString() } : undefined;
}

/** For lines that are not one text. The last may be a word such as `EOF`, or each may be a value of its own. */
function decodeParts(text: string, run: string, start: number): Base64Text[] {
  if (!/\s/.test(run)) return [];
  const lines = Array.from(
    run.matchAll(LINE),
    ({ 0: line, index }): Span => [start + index, start + index + line.length],
  );
  const beforeLast = lines.at(-2);
  if (!beforeLast) return [];
  const head = decodeAt(text, [start, beforeLast[1]]);
  const rest = (head ? lines.slice(-1) : lines).map((line) => decodeAt(text, line));
  return [head, ...rest].filter((found) => found !== undefined);
}

function base64In(text: string): Base64Text[] {
  const base64: Base64Text[] = [];
  for (const { 0: run, index } of text.matchAll(BASE64)) {
    if (!/[A-Z]/.test(run)) continue;
    const whole = decodeAt(text, [index, index + run.length]);
    for (const found of whole ? [whole] : decodeParts(text, run, index)) base64.push(found);
  }
  return base64;
}

/** One line of wrapped base64 does not show whether the whole is text. */
const WRAPPED = /[A-Za-z\d+/]{60}\\?\r?$/;
const mayHaveBase64 = lineScreen((line) => WRAPPED.test(line.slice(-62)) || base64In(line).length > 0);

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
