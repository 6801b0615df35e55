import type { Span } from './credentials/span.ts';

export const PIECE_LENGTH = 256;

/** Odd multipliers for two independent rolling hashes. */
const FIRST = 0x9e3779b1;
const SECOND = 0x85ebca6b;

/** A run is this many characters in a row. */
const RUN = 4;
/** The filter has two to this power bits. */
const FILTER_BITS = 20;

/** What a character has been multiplied by when it leaves the window. */
function weightOfOldest(multiplier: number): number {
  let weight = 1;
  for (let at = 0; at < PIECE_LENGTH; at++) weight = Math.imul(weight, multiplier);
  return weight;
}

const FIRST_OLDEST = weightOfOldest(FIRST);
const SECOND_OLDEST = weightOfOldest(SECOND);

/** 53 bits of the two hashes, which is what a number can hold. */
function fingerprintOf(first: number, second: number): number {
  return (first >>> 0) * 2 ** 21 + (second >>> 11);
}

/** Adds a character to a run, and shifts the oldest one out. */
function extendRun(run: number, code: number): number {
  return (run << 8) | (code & 0xff);
}

function filterIndexOf(run: number): number {
  return Math.imul(run, FIRST) >>> (32 - FILTER_BITS);
}

/** How far a string goes on before a piece and after it, in one number. */
function reachOf(before: number, after: number): number {
  return (before << 16) | after;
}

const FULL_REACH = reachOf(PIECE_LENGTH - 1, PIECE_LENGTH - 1);

/**
 * Finds the pieces of long strings, and so also a copy that was cut off. It keeps only a fingerprint of each piece,
 * because the encodings of a set's Secrets are several times their size. A false match would only hide too much.
 */
export class PieceMatcher {
  readonly #reachByFingerprint = new Map<number, number>();
  /** A bit for each run in any string. One run that lacks its bit rules out all the places that would include it. */
  readonly #filter = new Uint8Array(2 ** FILTER_BITS / 8);

  /** `wanted` is at least one piece long. Its last piece may overlap the one before. */
  add(wanted: string): void {
    this.#addRuns(wanted);
    for (let from = 0; from < wanted.length; from += PIECE_LENGTH) {
      const end = Math.min(from + PIECE_LENGTH, wanted.length);
      let first = 0;
      let second = 0;
      for (let at = end - PIECE_LENGTH; at < end; at++) {
        const code = wanted.charCodeAt(at);
        first = (Math.imul(first, FIRST) + code) | 0;
        second = (Math.imul(second, SECOND) + code) | 0;
      }
      const fingerprint = fingerprintOf(first, second);
      // Of two equal pieces the shorter reach counts, so that no span goes past a whole copy.
      const known = this.#reachByFingerprint.get(fingerprint) ?? FULL_REACH;
      const before = Math.min(known >>> 16, end - PIECE_LENGTH);
      const after = Math.min(known & 0xffff, wanted.length - end);
      this.#reachByFingerprint.set(fingerprint, reachOf(before, after));
    }
  }

  #addRuns(wanted: string): void {
    const filter = this.#filter;
    let run = 0;
    for (let at = 0; at < wanted.length; at++) {
      run = extendRun(run, wanted.charCodeAt(at));
      const index = filterIndexOf(run);
      filter[index >>> 3] = (filter[index >>> 3] ?? 0) | (1 << (index & 7));
    }
  }

  #hasRunAt(text: string, start: number): boolean {
    let run = 0;
    for (let at = start; at < start + RUN; at++) run = extendRun(run, text.charCodeAt(at));
    const index = filterIndexOf(run);
    return ((this.#filter[index >>> 3] ?? 0) & (1 << (index & 7))) !== 0;
  }

  /** The parts of a text that have room for a piece, and only known runs. It reads backwards, to skip most of the text. */
  *#candidatesIn(text: string): Generator<Span> {
    let start = 0;
    while (start + PIECE_LENGTH <= text.length) {
      let end = start + PIECE_LENGTH;
      let unknown = end - RUN;
      while (unknown >= start && this.#hasRunAt(text, unknown)) unknown--;
      if (unknown < start) {
        while (end < text.length && this.#hasRunAt(text, end + 1 - RUN)) end++;
        yield [start, end];
        unknown = end + 1 - RUN;
      }
      start = unknown + 1;
    }
  }

  /** Each span is a piece, with as much around it as may be the rest of a copy that ends within the next piece. */
  findIn(text: string): Span[] {
    const spans: Span[] = [];
    if (text.length < PIECE_LENGTH) return spans;
    for (const [from, to] of this.#candidatesIn(text)) {
      let first = 0;
      let second = 0;
      for (let at = from; at < to; at++) {
        const start = at + 1 - PIECE_LENGTH;
        const code = text.charCodeAt(at);
        const leaving = start > from ? text.charCodeAt(start - 1) : 0;
        first = (Math.imul(first, FIRST) + code - Math.imul(leaving, FIRST_OLDEST)) | 0;
        second = (Math.imul(second, SECOND) + code - Math.imul(leaving, SECOND_OLDEST)) | 0;
        const reach = start < from ? undefined : this.#reachByFingerprint.get(fingerprintOf(first, second));
        if (reach === undefined) continue;
        spans.push([Math.max(from, start - (reach >>> 16)), Math.min(to, at + 1 + (reach & 0xffff))]);
      }
    }
    return spans;
  }
}
