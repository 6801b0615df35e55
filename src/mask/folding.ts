import type { Finder, Span } from './credentials/span.ts';

/**
 * White space, but for a single space, which is the most common and stays as it is. Where YAML folds a quoted text
 * between two spaces, it starts the next line with a backslash.
 */
const GAP = /(?! [^\s\\])\s+(?:\\\s+)?/g;

/** A text on one line, so that it reads the same however it was folded or indented. */
export function onOneLine(text: string): string {
  return text.replace(GAP, ' ');
}

/** For each character that is left, and for the end, its place in the text. Each gap leaves `kept` characters. */
function offsetsIn(text: string, gaps: RegExp, kept: number): number[] {
  const offsets: number[] = [];
  let next = 0;
  for (const { 0: gap, index } of text.matchAll(gaps)) {
    while (next < index + kept) offsets.push(next++);
    next = index + gap.length;
  }
  while (next <= text.length) offsets.push(next++);
  return offsets;
}

/** Applies a finder to the text on one line, and gives the spans in the text as it is. */
export function findAcrossLines(text: string, find: Finder): Span[] {
  const spans = find(onOneLine(text));
  if (spans.length === 0) return spans;
  const offsets = offsetsIn(text, GAP, 1);
  return spans.map(([start, end]) => [offsets[start] ?? 0, offsets[end] ?? text.length]);
}

/** After a long word of base64 or hex: white space, perhaps after a backslash, or an escaped line end. */
const AFTER_LONG_WORD = /[\s\\](?<=[\w+/-]{32}.)(?:[\s\\]|(?<=\\)[rn]){0,200}(?=[\w+/=-])/;
/** At any width: a line end before a line that holds nothing else, or before a closing quote. */
const BEFORE_BARE_LINE = /[\r\n](?<=[\w+/=-].)\n?[ \t]{0,200}(?=[\w+/=-]+(?:["'\r\n]|$))/;
/** What parts two lines of wrapped base64 or hex. */
const WRAP = new RegExp(`${AFTER_LONG_WORD.source}|${BEFORE_BARE_LINE.source}`, 'gs');

/** Applies a finder to the text with its wrapped lines joined. Nothing if it has none. */
export function findAcrossWraps(text: string, find: Finder): Span[] {
  const joined = text.replace(WRAP, '');
  const spans = joined.length < text.length ? find(joined) : [];
  if (spans.length === 0) return spans;
  const offsets = offsetsIn(text, WRAP, 0);
  return spans.map(([start, end]) => [offsets[start] ?? 0, (offsets[end - 1] ?? text.length) + 1]);
}
