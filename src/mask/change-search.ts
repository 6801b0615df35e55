import { type CachedFinder, cached } from './cached-finder.ts';
import { findThroughEncodings } from './credentials/decoding.ts';
import type { Finder, Span } from './credentials/span.ts';
import { tokensIn } from './credentials/tokens.ts';
import { isCommonName, type KnownValues } from './known-values.ts';
import { findCredentials, findTokens } from './pattern-search.ts';

/** Finds what to hide in changes. Each text is searched once: two sides share most, and so do the CRDs of one operator. */
export interface ChangeSearch {
  readonly knownIn: CachedFinder;
  /** Known values, and what looks like a credential. */
  readonly anyIn: CachedFinder;
  /** For the key of a map. */
  readonly inKey: CachedFinder;
  /** For the name or the namespace of an object, and for an image. */
  readonly inName: CachedFinder;
}

/** A Secret whose value is `password` or `template` must not hide those words in every path. */
function secretsInKey(key: string, secrets: KnownValues): Span[] {
  const find: Finder = (plain) => [...secrets.findIn(plain), ...tokensIn(plain)];
  const isSecret = (value: string): boolean => secrets.isDeclared(value) || !/^[a-z]{0,13}$/.test(value);
  return findThroughEncodings(key, find).filter((span) => isSecret(key.slice(...span)));
}

/** A name that a Secret only repeats is shown, because it identifies the object. A secret inside a name is hidden. */
function secretsInName(name: string, secrets: KnownValues): Span[] {
  const isSecret = (value: string): boolean => secrets.isDeclared(value) || (value !== name && !isCommonName(value));
  return secrets.findIn(name).filter((span) => isSecret(name.slice(...span)));
}

/** It keeps its answers, so nothing may be added to `secrets` afterwards. */
export function searchFor(secrets: KnownValues): ChangeSearch {
  const findAny: Finder = (plain) => [...secrets.findIn(plain), ...findCredentials(plain), ...findTokens(plain)];
  return {
    knownIn: cached((text) => secrets.findIn(text)),
    anyIn: cached((text) => findThroughEncodings(text, findAny)),
    inKey: cached((key) => secretsInKey(key, secrets)),
    inName: cached((name) => secretsInName(name, secrets)),
  };
}
