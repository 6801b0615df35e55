import type { Option } from '../options.ts';
import { findWrappedLine, listEntriesOf, UNWRAP } from '../parsers.ts';
import { explainUnknownKey, type LayerKeys, MAP_KEYS } from './keys.ts';
import { isNullNode, type LineFault, type YamlField, type YamlNode } from './tree.ts';

/** An option's value, or one item of a list. Its placeholders are not filled yet. */
export interface WrittenText {
  readonly text: string;
  readonly line: number;
  /** Only for an entry of a map. It is the value as YAML gives it, with any spaces at its start. */
  readonly value?: string;
}

export interface WrittenOption {
  readonly option: Option;
  readonly line: number;
  /** Empty for `[]` and `''`, which undo an earlier layer. */
  readonly texts: readonly WrittenText[];
}

/** The options in one map of the file: `defaults`, an environment, a set, or an environment's entry for a set. */
export type OptionLayer = ReadonlyMap<string, WrittenOption>;

/** The fields of a map. A key with nothing after it counts as an empty one. */
export function mapFieldsOf({ key, line, node }: YamlField, faults: LineFault[]): ReadonlyMap<string, YamlField> {
  if (node.type === 'map') return node.fields;
  if (!isNullNode(node))
    faults.push({ line, message: `\`${key}\` must be a map of \`key: value\` lines, but is ${shapeOf(node)}.` });
  return new Map();
}

function shapeOf(node: YamlNode): string {
  return node.type === 'text' ? 'text' : `a ${node.type}`;
}

/** Helm would end the value at a comma, and read one that starts with a brace as a list. */
function escapeForHelm(value: string): string {
  return value.replace(/[\\,]|^\{/g, '\\$&');
}

function pairsOf(field: YamlField, faults: LineFault[]): WrittenText[] {
  return [...mapFieldsOf(field, faults).values()].flatMap(({ key, line, node }) => {
    if (node.type === 'text' && !key.includes('='))
      return { line, text: `${key}=${field.key === 'vars' ? node.text : escapeForHelm(node.text)}`, value: node.text };
    const remedy = field.key === 'vars' ? 'Put it in quotes.' : 'Write the key with dots, or use a `values` file.';
    const message = key.includes('=')
      ? `A key in \`${field.key}\` has a \`=\`. Write \`key: value\`.`
      : `\`${key}\` in \`${field.key}\` must be text, but is ${shapeOf(node)}. ${remedy}`;
    faults.push({ line, message });
    return [];
  });
}

function itemsOf(key: string, items: readonly YamlNode[], faults: LineFault[]): WrittenText[] {
  return items.flatMap((item) => {
    if (item.type === 'text') return item.isNull ? [] : { line: item.line, text: item.text.trim() };
    const message = `An item of \`${key}\` must be text, but is ${shapeOf(item)}. Put text that has \`: \` in quotes.`;
    faults.push({ line: item.line, message });
    return [];
  });
}

function textsOf(field: YamlField, { parser }: Option, faults: LineFault[]): WrittenText[] {
  const { key, line, node } = field;
  const isList = parser.shape === 'list';
  if (node.type === 'text' && isList) {
    const entries = listEntriesOf(node.text, parser.secret);
    const wrapped = MAP_KEYS.includes(key) ? findWrappedLine(entries) : undefined;
    if (wrapped === undefined) return entries.map(({ text, index }) => ({ text, line: node.line + index }));
    faults.push({
      line: node.line + wrapped,
      message: `\`${key}\` has base64 that is wrapped onto this line. ${UNWRAP}`,
    });
    return [];
  }
  if (node.type === 'text') return node.text.trim() ? [{ line, text: node.text.trim() }] : [];
  if (node.type === 'list' && isList) return itemsOf(key, node.items, faults);
  if (node.type === 'map' && MAP_KEYS.includes(key)) return pairsOf(field, faults);
  faults.push({ line, message: `\`${key}\` must be ${isList ? 'a list' : 'one value'}, but is ${shapeOf(node)}.` });
  return [];
}

/** Parses a value, or one item of a list. `text` has no placeholder left that the file fills. */
export function parseText(key: string, { parser }: Option, { text, line }: WrittenText, faults: LineFault[]): unknown {
  return (parser.item ?? parser).read(text, (message) => faults.push({ line, message: `\`${key}\` ${message}` }));
}

/** `others` are the keys of the same map that the caller reads. */
export function readLayer(
  fields: ReadonlyMap<string, YamlField>,
  keys: LayerKeys,
  faults: LineFault[],
  others: readonly string[] = [],
): OptionLayer {
  const layer = new Map<string, WrittenOption>();
  for (const field of fields.values()) {
    const { key, line, node } = field;
    const option = keys.get(key);
    if (others.includes(key)) continue;
    if (!option) {
      faults.push({ line, message: explainUnknownKey(key, [...keys.keys(), ...others]) });
    } else if (!isNullNode(node)) {
      const texts = textsOf(field, option, faults);
      // A wrong value is a fault also where a later layer replaces it.
      for (const written of texts) if (!written.text.includes('${')) parseText(key, option, written, faults);
      layer.set(key, { option, line, texts });
    }
  }
  return layer;
}
