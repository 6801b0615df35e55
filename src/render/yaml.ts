import { parseEvents, YAMLException } from 'js-yaml';
import { isMap, type Json } from '../model/json.ts';
import type { Fault } from '../model/object.ts';
import { indentGroups } from './brackets.ts';
import { Composer, type Document, type Scope, SyntaxFault } from './composer.ts';
import {
  Budget,
  LimitError,
  MAX_DEPTH,
  MAX_OBJECT_TEXT,
  MAX_OBJECTS,
  TOO_DEEP,
  TOO_LARGE,
  TOO_MANY_OBJECTS,
} from './limits.ts';
import { documentsOf, itemsOf, type Piece } from './pieces.ts';

export interface LocatedDocument extends Document {
  readonly itemLines: ReadonlyMap<Json, number>;
}

/** A document that is no longer than this parses in a few milliseconds. */
const SHORT = 64 * 1024;
const UNDER_INDENTED = 'deficient indentation';
// js-yaml also counts a scalar, and a key that it tries, as a level.
const PARSER = { maxDepth: MAX_DEPTH + 3 };

function explain(reason: string): string {
  if (reason.startsWith('nesting exceeded')) return TOO_DEEP;
  if (reason.startsWith('null byte')) return 'The file holds a null byte, as UTF-16 does. Save it as UTF-8.';
  if (reason === UNDER_INDENTED) return 'A bracket or a quote that opens above this line is never closed. Close it.';
  // These reasons quote the text, which may be a password that starts with `!`.
  if (/\btag\b/.test(reason)) return 'This is not a valid tag. Put text that starts with `!` in quotes.';
  return `This is not valid YAML or JSON: ${reason}. Check this line and the one above it.`;
}

function isTooLarge(text: string): boolean {
  let size = text.length;
  if (size <= MAX_OBJECT_TEXT) return false;
  for (const [indent] of text.matchAll(/\n +/g)) size -= indent.length;
  return size > MAX_OBJECT_TEXT;
}

function parse(piece: Piece, scope: Scope, items: boolean, indented = false): Document[] {
  if (isTooLarge(piece.text)) throw new SyntaxFault(TOO_LARGE, piece.line);
  try {
    return new Composer(piece, parseEvents(piece.text, PARSER), scope).documents(items);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    if (error.reason === UNDER_INDENTED && !indented)
      return parse({ text: indentGroups(piece.text), line: piece.line }, scope, items, true);
    throw new SyntaxFault(explain(error.reason), piece.line + (error.mark?.line ?? 0));
  }
}

function* parseLong(piece: Piece, scope: Scope): Generator<undefined, Document[]> {
  const list = itemsOf(piece);
  if (!list) return parse(piece, scope, false);
  if (list.items.length > MAX_OBJECTS) throw new LimitError(TOO_MANY_OBJECTS, { file: scope.file, line: piece.line });
  const [shell, ...others] = parse(list.shell, scope, false);
  if (!shell || !isMap(shell.value) || others.length > 0) return parse(piece, scope, false);
  const items: Json[] = [];
  for (const item of list.items) {
    yield;
    items.push(...parse(item, scope, true).flatMap(({ value }) => value));
  }
  return [{ value: { ...shell.value, items }, line: shell.line }];
}

/** Yields each document that is not empty and each fault, and `undefined` wherever the caller may pause. */
export function* readDocuments(
  text: string,
  { file, budget, repeatedKeys }: Pick<Scope, 'file' | 'budget' | 'repeatedKeys'>,
): Generator<LocatedDocument | Fault | undefined> {
  for (const piece of documentsOf(text)) {
    const scope: Scope = { file, budget, repeatedKeys, anchors: new Map(), itemLines: new Map() };
    try {
      const documents = piece.text.length > SHORT ? yield* parseLong(piece, scope) : parse(piece, scope, false);
      for (const { value, line } of documents)
        yield value === null ? undefined : { value, line, itemLines: scope.itemLines };
    } catch (error) {
      if (!(error instanceof SyntaxFault)) throw error;
      yield { message: error.message, source: { file, line: error.line } };
    }
  }
}

/** Reads YAML or JSON as kubectl does. No fault quotes a value. */
export function readYaml(text: string, file: string): { documents: Document[]; faults: Fault[] } {
  const [documents, faults, budget]: [Document[], Fault[], Budget] = [[], [], new Budget()];
  try {
    for (const found of readDocuments(text, { file, budget, repeatedKeys: false })) {
      if (found && 'value' in found) documents.push({ value: found.value, line: found.line });
      else if (found) {
        budget.spend('faults', 1);
        faults.push(found);
      }
    }
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    faults.push({ message: error.message, source: error.source });
  }
  return { documents, faults };
}
