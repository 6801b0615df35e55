import type { Identity, KubeObject } from '../model/object.ts';
import type { SetResult } from '../model/outcome.ts';
import { type FieldPattern, matchesObject } from '../model/pattern.ts';
import type { MaskSources, ObjectPlan } from '../model/plan.ts';
import { type Predecessor, pairWithPredecessors } from '../model/successor.ts';
import { type ChangeSearch, searchFor } from './change-search.ts';
import { collectSecrets } from './collect.ts';
import { changesToSearch, formerValuesOf } from './former-values.ts';
import type { KnownValues } from './known-values.ts';
import { maskMessage } from './values.ts';

/* Gathers from a run's plans what must be hidden. `mask.ts` hides it. */

export type MessageMasker = (text: string, about?: Identity) => string;

/** Gathering every value to hide is slow, so it waits for the first message. */
function messageMaskerOf(sources: MaskSources, mask: readonly FieldPattern[]): MessageMasker {
  let secrets: KnownValues | undefined;
  return (text, about) => {
    secrets ??= collectSecrets(sources, mask);
    return maskMessage(text, secrets, about);
  };
}

export function hasNothingToShow({ fields, conflicts, notes, error, last, action }: ObjectPlan): boolean {
  return action === 'unchanged' && fields.length + conflicts.length + notes.length === 0 && !error && !last;
}

/** What is known of a run's secrets. */
export interface Masking {
  readonly mask: readonly FieldPattern[];
  readonly secrets: KnownValues;
  readonly search: ChangeSearch;
  readonly maskError: MessageMasker;
  readonly predecessors: ReadonlyMap<ObjectPlan, Predecessor>;
}

export function mergeSources(all: readonly MaskSources[]): MaskSources {
  return {
    objectsRead: all.flatMap(({ objectsRead }) => objectsRead),
    secretValues: all.flatMap(({ secretValues }) => secretValues ?? []),
    alwaysMasked: all.flatMap(({ alwaysMasked }) => alwaysMasked ?? []),
  };
}

/** A value that is secret in one set is hidden in all of them. */
function gather(sets: readonly SetResult['plan'][], mask: readonly FieldPattern[]): Masking {
  const plans = sets.flatMap(({ objects }) => objects);
  const merged = mergeSources(sets);
  const sources = { ...merged, objectsRead: [...merged.objectsRead, ...plans.flatMap(({ last }) => last ?? [])] };
  // Searching every object for credentials would cost more than the rest of the report. Only an error can quote
  // an object that is not shown, so the other objects are searched only if there is one.
  const shown = new Set(plans.filter((object) => !hasNothingToShow(object)).map(({ id }) => `${id.kind} ${id.name}`));
  const isWorthSearching = ({ kind, metadata: { name } }: KubeObject): boolean =>
    kind === 'Secret' ||
    shown.has(`${kind} ${name}`) ||
    mask.some(({ object }) => matchesObject(object, { kind, name }));
  const secrets = collectSecrets(sources, mask, isWorthSearching);

  const predecessors = new Map(sets.flatMap(({ objects }) => [...pairWithPredecessors(objects)]));
  const changes = [...plans.flatMap(changesToSearch), ...predecessors.values().flatMap(({ fields }) => fields)];
  const former = changes.flatMap((change) => formerValuesOf(change, secrets));
  for (const value of former) secrets.add(value, 'secret');
  const maskError = messageMaskerOf({ ...sources, secretValues: [...(sources.secretValues ?? []), ...former] }, mask);
  return { mask, secrets, search: searchFor(secrets), maskError, predecessors };
}

/** The lists that a masking depends on. None of them is ever changed in place. */
function partsOf(sets: readonly SetResult['plan'][], mask: readonly FieldPattern[]): unknown[] {
  const lists = sets.flatMap(({ objects, objectsRead, secretValues, alwaysMasked }) => [
    objects,
    objectsRead,
    secretValues,
    alwaysMasked,
  ]);
  return [...mask, ...lists.filter((list) => list?.length)];
}

let latest: { readonly parts: readonly unknown[]; readonly masking: Masking } | undefined;

/** An apply masks the same plans for its gate, for its history and for its report, so the last answer is kept. */
export function maskingOf(sets: readonly SetResult['plan'][], mask: readonly FieldPattern[]): Masking {
  const parts = partsOf(sets, mask);
  if (latest?.parts.length !== parts.length || latest.parts.some((part, index) => part !== parts[index])) {
    latest = { parts, masking: gather(sets, mask) };
  }
  return latest.masking;
}

/** Masks progress lines and the logs of containers. */
export function textMasker(sources: MaskSources, mask: readonly FieldPattern[]): (text: string) => string {
  const masker = messageMaskerOf(sources, mask);
  return (text) => masker(text);
}
