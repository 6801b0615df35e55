import memoize from 'memoize';
import { hasUnrecordedSecrets } from '../inventory/secret-fields.ts';
import type { Json } from '../model/json.ts';
import { identityOf, type KubeObject, keyOf } from '../model/object.ts';
import type { MaskSources } from '../model/plan.ts';
import { wholeBodyOf } from '../plan/target.ts';
import { collectSecrets, maskedValuesIn, textsIn } from './collect.ts';
import { mergeSpans } from './credentials/span.ts';
import { readEarlierValues } from './earlier-sources.ts';
import { type InputSecrets, joinSecrets, secretsOfInputs } from './inputs.ts';
import type { KnownValues } from './known-values.ts';
import { readSharedSecrets } from './other-sets.ts';
import { findSecretFields, keepsRecordedValue, recordedValuesIn, type SecretField } from './secret-fields.ts';
import type { MaskRequest } from './sources.ts';
import { guessUnrecordedValues, isUnrecorded, objectsWithOldText, withoutPublicValues } from './unrecorded-objects.ts';

/* The values that are secret because of where they came from, in this run and in the last apply. */

function isSecret({ kind }: KubeObject): boolean {
  return kind === 'Secret';
}

function bodiesOf({ context }: MaskRequest): KubeObject[] {
  return [...context.rendered.values()].map(({ body }) => body);
}

/** The secrets that a later run may not be given: an input or a Secret can change before a copy of its value does. */
function secretsToRecord(
  request: MaskRequest,
  inputs: InputSecrets,
  outgoing: readonly KubeObject[] = [],
): KnownValues {
  const bodies = bodiesOf(request);
  const masked = bodies.flatMap((body) => maskedValuesIn(body, request.context.options.mask));
  const sources = {
    objectsRead: [...bodies, ...(request.rendered.lookedUp ?? []).filter(isSecret), ...outgoing],
    secretValues: [...inputs.secretValues, ...masked],
    alwaysMasked: inputs.alwaysMasked,
  };
  return collectSecrets(sources, [], isSecret);
}

/** The live Secrets that the apply changes or deletes. It may copy an old value elsewhere, as a rotation often does. */
function outgoingSecretsOf({ objects, removals }: MaskRequest): KubeObject[] {
  const changing = [...objects.filter(({ write }) => write), ...removals.filter(({ action }) => action === 'delete')];
  return changing.flatMap(({ live }) => live ?? []).filter(isSecret);
}

function recordedFieldsOf({ last }: MaskRequest, key: string): readonly SecretField[] {
  return (last?.secretFields?.[key] ?? []) as readonly SecretField[];
}

/** An empty list clears what the last apply recorded for the object. One that is left out keeps its record. */
function secretFieldsOf(request: MaskRequest, inputs: InputSecrets): Record<string, Json[]> {
  const { context, rendered, objects, last } = request;
  const outgoing = outgoingSecretsOf(request);
  const known = memoize(() => secretsToRecord(request, inputs, outgoing));
  const written = new Map(objects.filter(({ write }) => write).map((planned) => [planned.target.key, planned]));
  const hasOtherSecrets =
    inputs.secretValues.length + inputs.alwaysMasked.length + context.options.mask.length > 0 ||
    (rendered.lookedUp ?? []).some(isSecret);
  const hasSecrets = hasOtherSecrets || outgoing.length > 0 || bodiesOf(request).some(isSecret);
  // A copy of one of the set's Secrets can only appear with a write, so a run that changes nothing searches nothing.
  const searchesAll = hasOtherSecrets || written.values().some(({ target }) => isSecret(target.body));

  const fields: Record<string, Json[]> = {};
  for (const { key, body } of context.rendered.values()) {
    const isNewToRecord = last !== undefined && hasUnrecordedSecrets(last, key);
    if (isNewToRecord) fields[key] = [];
    if (isSecret(body) || !(searchesAll || isNewToRecord || written.has(key))) continue;
    const found = hasSecrets ? findSecretFields(body, known()) : [];
    const inherited = (written.get(key)?.donor?.secretFields ?? []) as readonly SecretField[];
    const recorded = [...recordedFieldsOf(request, key), ...inherited];
    const live = written.has(key) ? written.get(key)?.live : body;
    const kept = recorded.filter((field) => live && keepsRecordedValue(live, body, field, known()));
    if (found.length + recorded.length > 0) fields[key] = [...found, ...kept];
  }
  return fields;
}

/** The lines of a rendered text, less those that are hidden only as a part of a longer secret. */
function linesInTheClear(text: string, known: KnownValues): string[] {
  if (!text.includes('\n')) return [text];
  const secrets = mergeSpans(known.findIn(text)).map((span) => text.slice(...span));
  const hidden = new Set(secrets.flatMap((secret) => secret.split('\n').map((line) => line.trim())));
  return text.split('\n').filter((line) => !hidden.has(line.trim()));
}

/** An image from the inventory is an old value too, although it is in the render. Its secret may not be given today. */
function valuesInRecordedImages(
  request: MaskRequest,
  known: () => KnownValues,
): { field: SecretField; values: string[] }[] {
  const { options, rendered } = request.context;
  if (!options.usesRecordedImages) return [];
  const asOldText = { isRendered: () => false, isInTheClear: () => false };
  return [...rendered.values()].flatMap(({ key, body }) => {
    const fields = request.last?.images?.[key] ? recordedFieldsOf(request, key) : [];
    return fields
      .filter(({ path }) => path.at(-1) === 'image')
      .map((field) => ({ field, values: recordedValuesIn(body, field, { ...asOldText, known: known() }) }));
  });
}

/** The values that stand where the last apply recorded secrets. */
function recordedValues(request: MaskRequest, live: readonly KubeObject[], known: () => KnownValues): InputSecrets {
  const others = [...request.context.rendered.values()].filter(({ body }) => !isSecret(body));
  const texts = memoize(() => textsIn(others.map(wholeBodyOf)));
  const renderedLines = memoize(() => new Set(texts().flatMap((text) => text.split('\n'))));
  const clearLines = memoize(() => new Set(texts().flatMap((text) => linesInTheClear(text, known()))));
  const isRendered = (line: string): boolean => renderedLines().has(line);
  const isInTheClear = (line: string): boolean => clearLines().has(line);
  const inLive = live.flatMap((object) =>
    recordedFieldsOf(request, keyOf(identityOf(object))).map((field) => ({
      field,
      values: recordedValuesIn(object, field, { known: known(), isRendered, isInTheClear }),
    })),
  );
  const found = [...inLive, ...valuesInRecordedImages(request, known)];
  // The value that a line of `secrets` had before may be as short or as plain as today's.
  const hasSecretsInput = request.context.options.secrets.length > 0;
  const declared = found.flatMap(({ field, values }) => (field.declared || hasSecretsInput ? values : []));
  return {
    secretValues: found.flatMap(({ values }) => values),
    alwaysMasked: declared.filter((value) => /^(?:[\w.-]+|\S{1,3})$/.test(value)),
  };
}

/** `live` are the objects whose old values the run may print. `lookedUp` are the secrets of other sets that a chart has read. */
export async function readSecretsByOrigin(
  request: MaskRequest,
  live: readonly KubeObject[],
  lookedUp: InputSecrets,
): Promise<Omit<MaskSources, 'objectsRead'>> {
  const { options } = request.context;
  const inputs = joinSecrets([secretsOfInputs(options, options.provenance, request.rendered), lookedUp]);
  const known = memoize(() => secretsToRecord(request, inputs));
  const recorded = recordedValues(request, live, known);
  const shown = objectsWithOldText(request);
  const unrecorded = shown.filter((object) => isUnrecorded(request, object));
  const [earlier, shared] = await Promise.all([
    readEarlierValues(request.context, unrecorded),
    readSharedSecrets(
      request.context,
      shown.map((object) => object.live),
    ),
  ]);
  const guesses = guessUnrecordedValues(request, unrecorded);
  const suspects = withoutPublicValues(request, [...earlier, ...shared.secretValues, ...guesses], known);
  return {
    secretValues: [...inputs.secretValues, ...recorded.secretValues, ...suspects],
    alwaysMasked: [...inputs.alwaysMasked, ...recorded.alwaysMasked, ...shared.alwaysMasked],
    secretFields: options.isFinalCheck ? secretFieldsOf(request, inputs) : undefined,
  };
}
