import type { Finder, Span } from './credentials/span.ts';
import { looksGenerated, SWITCH } from './credentials/values.ts';
import { DeferredValues, isLongValue } from './deferred-values.ts';
import { encodingsOf, isBoilerplate, SHORTEST } from './encodings.ts';
import { findAcrossLines, findAcrossWraps, onOneLine } from './folding.ts';
import { findThroughEscapes } from './partial-escapes.ts';
import { StringMatcher } from './string-matcher.ts';

/** Whether a value reads like a name that people give to things: `postgres`, `shop-db-1`. */
export function isCommonName(value: string): boolean {
  return value.split(/[-.]/).every((word) => /^(?:[a-z]{0,13}\d{0,2}|[a-z]\d\d?[a-z])$/.test(word));
}

/** Such as `production`, which is also a part of `nonproduction`. */
function isLongWord(value: string): boolean {
  return /^(?:[A-Za-z][a-z]{7,12}|[A-Z]{8,13})$/.test(value) && !looksGenerated(value);
}

/** Whether a span is a whole word. An escape before it, such as `\n` or `%20`, counts as a separator. */
export function isWholeWord(text: string, [start, end]: Span): boolean {
  const before = text.slice(Math.max(0, start - 3), start);
  const isJoined = /[a-z\d]$/i.test(before) && !/(?:\\[a-z]|%[\dA-F]{2})$/.test(before);
  return !isJoined && !/[a-z\d]/i.test(text.charAt(end));
}

export function wordsIn(text: string, word: string): Span[] {
  const spans: Span[] = [];
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (isWholeWord(text, [at, at + word.length])) spans.push([at, at + word.length]);
  }
  return spans;
}

/**
 * - `declared`: a value of the `secrets` input, which is hidden whatever it looks like.
 * - `secret`: secret by origin.
 * - `data`: a Secret's value whose key does not name a credential, so it may be a port or a log level.
 * - `credential`: found by a pattern.
 */
export type Origin = 'declared' | 'secret' | 'data' | 'credential';

/** The values to hide wherever they appear. */
export class KnownValues {
  readonly #anywhere = new StringMatcher(6);
  /** Values with white space, on one line: a template may fold or indent them. Absent while there are none. */
  #acrossLines: StringMatcher | undefined;
  /** The long values that the two matchers above do not have yet. Absent while there are none. */
  #deferred: DeferredValues | undefined;
  /** Values so short or so plain that they appear by chance inside other words. */
  readonly #asWords = new StringMatcher(4);
  /** Credentials such as `postgres`, which in another field are far more likely an image or a host. */
  readonly #inMessages = new StringMatcher(8);
  /** Values that may be too short to search for everywhere, by the `Kind name` of the object that holds them. */
  readonly #short = new Map<string, string[]>();
  /** Declared secrets, in each of their encodings. */
  readonly #declared = new Set<string>();
  readonly #declaredAnywhere = new StringMatcher(4);
  /** Those too short for a matcher. They are hidden as whole words. */
  readonly #declaredWords = new Set<string>();
  readonly #added = new Set<string>();
  readonly #isPublic: (name: string) => boolean;

  /** `isPublic` says whether a name is printed anyway, as part of an object's name or of an image. */
  constructor(isPublic: (name: string) => boolean) {
    this.#isPublic = isPublic;
  }

  #matcherFor(value: string, origin: Origin): StringMatcher | undefined {
    const isName = isCommonName(value);
    if (origin === 'credential') {
      return isName || value.length < SHORTEST ? this.#inMessages : this.#anywhere;
    }
    // To mask the `postgres` of `postgres:16` would hide a change, and tell everyone what the Secret holds.
    if (SWITCH.test(value) || (isName && this.#isPublic(value))) return undefined;
    if (origin === 'data' && isLongWord(value)) return this.#asWords;
    if (value.length >= SHORTEST) return this.#anywhere;
    const isPlain = /^(?:[A-Z]?[a-z]+|[A-Z]+|[\d.]+[a-zA-Z]{0,2}|\W+)$/.test(value);
    if (value.length < 4 || (isPlain && value.length < 6 && origin === 'data')) return undefined;
    return isPlain || value.length < 6 ? this.#asWords : this.#anywhere;
  }

  add(value: string, origin: Origin, owner = ''): void {
    const core = value.trim();
    if (core !== '' && origin === 'declared') this.#addDeclared(core);
    if (core === '' || this.#added.has(value) || isBoilerplate(core)) return;
    const matcher = this.#matcherFor(core, origin);
    if (matcher === this.#anywhere) {
      this.#added.add(value);
      this.#addAnywhere(isLongValue(value) ? this.#defer(value) : encodingsOf(value));
      return;
    }
    const encodings = encodingsOf(value);
    for (const encoding of encodings) matcher?.add(encoding.trimStart());
    if (core.length < SHORTEST) {
      const held = this.#short.get(owner) ?? [];
      held.push(...encodings);
      this.#short.set(owner, held);
    }
  }

  #defer(value: string): string[] {
    this.#deferred ??= new DeferredValues();
    return this.#deferred.add(value);
  }

  #addDeclared(value: string): void {
    for (const encoding of encodingsOf(value)) {
      this.#declared.add(encoding);
      if (encoding.length < 4) this.#declaredWords.add(encoding);
      else this.#declaredAnywhere.add(encoding);
    }
  }

  /** Such a value is hidden even in a name or a key. */
  isDeclared(value: string): boolean {
    return this.#declared.has(value);
  }

  #addAnywhere(encodings: readonly string[]): void {
    for (const encoding of encodings) {
      // A string that starts with spaces would be a candidate at almost every position of an indented file.
      this.#anywhere.add(encoding.trimStart());
      if (!/\s/.test(encoding.trim())) continue;
      this.#acrossLines ??= new StringMatcher(8);
      this.#acrossLines.add(onOneLine(encoding).trim());
    }
  }

  findIn(text: string): Span[] {
    const find: Finder = (plain) => this.#findAsWritten(plain);
    return find(text).concat(findThroughEscapes(text, find), findAcrossWraps(text, find));
  }

  #findAsWritten(text: string): Span[] {
    for (const encodings of this.#deferred?.takeFor(text) ?? []) this.#addAnywhere(encodings);
    const words = this.#asWords.findIn(text).filter((span) => isWholeWord(text, span));
    const matcher = this.#acrossLines;
    const folded = matcher && /\s/.test(text) ? findAcrossLines(text, (line) => matcher.findIn(line)) : [];
    const declaredWords = [...this.#declaredWords].flatMap((word) => wordsIn(text, word));
    return this.#anywhere.findIn(text).concat(words, folded, this.#declaredAnywhere.findIn(text), declaredWords);
  }

  findInMessage(text: string): Span[] {
    return this.findIn(text).concat(this.#inMessages.findIn(text));
  }

  /** The values that are hidden in a message about their own object, however short they are. */
  heldBy(owner: string): readonly string[] {
    return this.#short.get(owner) ?? [];
  }
}
