import { isUtf8 } from 'node:buffer';
import { base64, isList, isMap, type Json } from '../../model/json.ts';
import { groupOf, type KubeObject, type Source } from '../../model/object.ts';
import { printPath } from '../../model/path.ts';
import { imageProblem, isContainerImage, nameProblem } from './variables-checks.ts';
import { type FieldSteps, type Filler, type TextPlace, withoutFilledMarks } from './variables-filler.ts';
import { mayNeedType } from './variables-types.ts';

export interface FilledObject {
  readonly object: KubeObject;
  /** The filled fields that may need a number or a boolean. */
  readonly untyped: readonly { readonly path: FieldSteps; readonly text: string }[];
}

export interface FillOptions {
  readonly source: Source;
  /** If not, only the marks that its chart's values brought are removed. */
  readonly isEnabled: boolean;
  /** Whether a chart may have built this image from a variable in its values. */
  mayComeFromValues(image: string): boolean;
  /** Whether the input `images` replaces this image, so that its tag need not be filled. */
  isReplaced(image: string): boolean;
}

const BASE64 = /^[A-Za-z\d+/\r\n]*={0,2}\s*$/;
const NOT_ASCII = /\P{ASCII}/u;
const NOT_TEXT = /[^\t\n\f\r -\xff]/;
/** Maps whose keys are the user's, so that `image` or `name` means nothing there. */
const FREE_MAP = /^(?:data|stringData|binaryData|labels|annotations|matchLabels|selector|parameters)$/;

function isImageOrName({ apiVersion }: KubeObject, path: FieldSteps): boolean {
  const key = String(path.at(-1));
  if (FREE_MAP.test(String(path.at(-2)))) return false;
  if (key === 'image' || path.at(-2) === 'image') return true;
  const group = groupOf(apiVersion);
  // A custom resource may have placeholders of its own under any other `name`.
  const isBuiltIn = !group.includes('.') || group.endsWith('.k8s.io');
  return (isBuiltIn || path[0] === 'metadata') && /^name(?:space)?$|[a-z]Name$/.test(key);
}

function isBase64Field({ apiVersion, kind }: KubeObject, path: FieldSteps): boolean {
  return apiVersion === 'v1' && kind === 'Secret' && path.length === 2 && path[0] === 'data';
}

/** Kustomize puts a file there if it is not UTF-8. */
function isBinaryData({ apiVersion, kind }: KubeObject, path: FieldSteps): boolean {
  return apiVersion === 'v1' && kind === 'ConfigMap' && path.length === 2 && path[0] === 'binaryData';
}

/** Fills each key and each text by itself, so no value can change the object's shape. */
export function fillObject(object: KubeObject, filler: Filler, options: FillOptions): FilledObject {
  const { source, isEnabled, mayComeFromValues, isReplaced } = options;
  const untyped: { path: FieldSteps; text: string }[] = [];
  const placeAt = (path: FieldSteps): TextPlace => ({
    path,
    source,
    mustBeFilled: isImageOrName(object, path),
    describe: () => `\`${printPath(path) || '.'}\` of ${object.kind} ${object.metadata.name}`,
  });
  const fillText = (text: string, path: FieldSteps, valueProblem?: TextPlace['valueProblem']): string => {
    if (!text.includes('$')) return text;
    const place = { ...placeAt(path), valueProblem };
    if (isContainerImage(path) && isReplaced(text)) place.mustBeFilled = false;
    return withoutFilledMarks(isEnabled ? filler.fill(text, place) : text);
  };

  /** Text in an encoding such as Latin-1. Only ASCII is sure to mean the same there. */
  const fillOtherEncoding = (encoded: string, path: FieldSteps): string => {
    const bytes = Buffer.from(encoded, 'base64');
    const text = bytes.toString('latin1');
    if (!bytes.includes('${') || isUtf8(bytes) || NOT_TEXT.test(text)) return encoded;
    const filled = fillText(text, path, (value, isSecret) => {
      // Base64 mixes a value's ends with its neighbours, so a mask would leave them, and all of a short value.
      if (isSecret && isBinaryData(object, path))
        return 'is not UTF-8, so a secret cannot be masked in it. Save its file as UTF-8, or move it to a Secret.';
      return NOT_ASCII.test(value)
        ? 'is not UTF-8, and gets a value that is not ASCII. Save its file as UTF-8.'
        : undefined;
    });
    return filled === text ? encoded : Buffer.from(filled, 'latin1').toString('base64');
  };

  const fillBase64 = (text: string, path: FieldSteps): string => {
    if (text.includes('${')) {
      const filled = fillText(text, path);
      if (filled !== text && !BASE64.test(filled))
        filler.refuse(placeAt(path), 'is not base64 once it is filled. Move it to `stringData`.');
      return filled;
    }
    // A `secretGenerator` and `b64enc` have already encoded the placeholder.
    const bytes = Buffer.from(text, 'base64');
    if (!BASE64.test(text)) return text;
    if (!isUtf8(bytes)) return fillOtherEncoding(text, path);
    const filled = fillText(bytes.toString(), path);
    return filled === bytes.toString() ? text : base64(filled);
  };

  const checkFilled = (text: string, path: FieldSteps): void => {
    // A placeholder that is left has been reported, or is meant to stay.
    if (!isImageOrName(object, path) || text.includes('${')) return;
    const problem = imageProblem(text, path) ?? nameProblem(text, path, object);
    if (problem) filler.refuse(placeAt(path), `is not valid once it is filled: ${problem}.`);
  };

  const visit = (value: Json | undefined, path: FieldSteps): Json | undefined => {
    if (typeof value === 'string') {
      if (isBinaryData(object, path) && BASE64.test(value)) return fillOtherEncoding(value, path);
      const text = isBase64Field(object, path) ? fillBase64(value, path) : fillText(value, path);
      if (text !== value && mayNeedType(text, object, path)) untyped.push({ path, text });
      if (text !== value || (isContainerImage(path) && mayComeFromValues(text))) checkFilled(text, path);
      return text;
    }
    if (isList(value)) return value.map((item, index) => visit(item, [...path, index]) as Json);
    if (!isMap(value)) return value;
    const entries = new Map<string, Json | undefined>();
    for (const [written, item] of Object.entries(value)) {
      const key = fillText(written, path);
      if (entries.has(key)) filler.refuse(placeAt(path), 'has two keys that are the same once they are filled.');
      entries.set(key, visit(item, [...path, key]));
    }
    return Object.fromEntries(entries);
  };

  const filled = visit(object, []) as KubeObject;
  for (const key of ['name', 'namespace']) {
    // An empty namespace would quietly mean the set's own.
    if (object.metadata[key] && !filled.metadata[key])
      filler.refuse(placeAt(['metadata', key]), 'is empty once it is filled. Give the variable a value.');
  }
  return { object: filled, untyped };
}
