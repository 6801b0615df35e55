import { parseImageRule } from '../../model/image.ts';
import type { FieldPattern } from '../../model/pattern.ts';
import { ok, type Result } from '../../model/result.ts';
import type { Variable } from '../../model/settings.ts';
import { defaultOf, type Inputs } from '../inputs.ts';
import { OPTIONS, type Option } from '../options.ts';
import { type OptionLayer, parseText, type WrittenOption, type WrittenText } from './layer.ts';
import { Placeholders } from './placeholders.ts';
import type { LineFault } from './tree.ts';

/** The options that the layers of a file give. */
export type FileOptions = Partial<Inputs> & { readonly needs?: readonly string[]; readonly enabled?: boolean };

export interface MergedLayers {
  readonly options: FileOptions;
  /** The text that each option came from. */
  readonly written: OptionLayer;
  /** Values that are not valid. */
  readonly faults: readonly LineFault[];
  /** The placeholders that could not be filled, and their options. Their values are left out of `options`. */
  readonly unfilled: readonly { readonly key: string; readonly fault: LineFault }[];
}

/** What the step gives to the placeholders of the file. */
export type StepScope = Pick<Partial<Inputs>, 'environment' | 'vars' | 'secrets'>;

/** A later layer replaces an option. But `vars` add up, and so does `mask`, where a lost line would show a secret. */
function overlay(layers: readonly OptionLayer[]): OptionLayer {
  const merged = new Map<string, WrittenOption>();
  for (const [key, written] of layers.flatMap((layer) => [...layer])) {
    const kept = key === 'vars' || key === 'mask' ? (merged.get(key)?.texts ?? []) : [];
    merged.set(key, { ...written, texts: [...kept, ...written.texts] });
  }
  return merged;
}

function fileVarsOf(texts: readonly WrittenText[], faults: LineFault[]): Map<string, WrittenText> {
  const vars = new Map<string, WrittenText>();
  for (const written of texts) {
    const variable = parseText('vars', OPTIONS.vars, written, faults) as Variable | undefined;
    if (variable) vars.set(variable.name, { text: written.value ?? variable.value, line: written.line });
  }
  return vars;
}

/** The render fills the values, as it does for a step's own `set`: it escapes them for Helm, and it has `secrets`. */
function fillHelmPair({ text, line }: WrittenText, placeholders: Placeholders): Result<string, LineFault> {
  // A placeholder in the key may hold a `=` of its own.
  const [, key = text, value = ''] = /^((?:\$\{[^{}]*\}|\$(?!\{)|[^=$])*)(=.*)$/s.exec(text) ?? [];
  const filledKey = placeholders.fill({ text: key, line });
  if (!filledKey.ok) return filledKey;
  const filledValue = placeholders.fill({ text: value, line }, { forRender: true });
  return filledValue.ok ? ok(filledKey.value + filledValue.value) : filledValue;
}

function parseFilled(key: string, option: Option, filled: WrittenText, faults: LineFault[]): unknown {
  const value = parseText(key, option, filled, faults);
  // The render would find this too, but it does not know the line.
  const rule = key === 'images' && value !== undefined ? parseImageRule(filled.text) : undefined;
  if (rule && !rule.ok)
    faults.push({ line: filled.line, message: `\`${filled.text}\` in \`images\` is not valid: ${rule.error}.` });
  return value;
}

/** Merges layers of the file, the weakest first, and fills and parses what is left. */
export function mergeLayers(layers: readonly OptionLayer[], step: StepScope): MergedLayers {
  const written = overlay(layers);
  const faults: LineFault[] = [];
  const unfilled: { key: string; fault: LineFault }[] = [];
  const fileVars = fileVarsOf(written.get('vars')?.texts ?? [], faults);
  const placeholders = new Placeholders({
    environment: step.environment,
    fileVars,
    stepVars: step.vars ?? [],
    secretNames: step.secrets?.map(({ name }) => name) ?? [],
  });

  const options: Record<string, unknown> = {};
  options.vars = [...fileVars.keys()].flatMap((name) => {
    const value = placeholders.variable(name);
    if (value && !value.ok) unfilled.push({ key: 'vars', fault: value.error });
    return value?.ok ? { name, value: value.value } : [];
  });
  for (const [key, { option, texts }] of written) {
    if (key === 'vars') continue;
    const values = texts.flatMap((each) => {
      const filled = key === 'set' || key === 'set-string' ? fillHelmPair(each, placeholders) : placeholders.fill(each);
      if (filled.ok) return parseFilled(key, option, { text: filled.value, line: each.line }, faults) ?? [];
      unfilled.push({ key, fault: filled.error });
      return [];
    });
    options[key] = option.parser.shape === 'list' ? values : (values[0] ?? defaultOf(option));
  }
  return { options, written, faults, unfilled };
}

function repositoryOf(line: string): string {
  const rule = parseImageRule(line);
  return rule.ok ? rule.value.from.repository : line;
}

/** One item for each key. A later item takes the place of an earlier one. */
function lastOfEach<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.map((item) => [keyOf(item), item])).values()];
}

function maskKeyOf({ object, text, optional }: FieldPattern): string {
  return `${optional} ${object.text} ${text}`;
}

/** The step is the last layer. `chosen` are the inputs that it gives on purpose, and `inputs` also has the defaults. */
export function withStepInputs(file: FileOptions, inputs: Inputs, chosen: Partial<Inputs>): Inputs {
  const stepImages = inputs.images ?? [];
  const replaced = new Set(stepImages.map(repositoryOf));
  const fileImages = (file.images ?? []).filter((line) => !replaced.has(repositoryOf(line)));
  return {
    ...inputs,
    ...file,
    ...chosen,
    images: [...fileImages, ...stepImages],
    vars: lastOfEach([...(file.vars ?? []), ...(inputs.vars ?? [])], ({ name }) => name),
    mask: lastOfEach([...(file.mask ?? []), ...(inputs.mask ?? [])], maskKeyOf),
  };
}
