import type { Fault, Source } from '../../model/object.ts';
import type { RenderRequest } from '../request.ts';
import { applyOperator, defaultIn } from './variables-operators.ts';

export type VariableInputs = Pick<RenderRequest, 'vars' | 'secrets' | 'observer' | 'usedNames'>;

/** The keys and indexes that lead to a value. */
export type FieldSteps = readonly (string | number)[];

/** Where a text stands. */
export interface TextPlace {
  readonly path: FieldSteps;
  /** Names the place in a message. It is called only if there is one. */
  describe(): string;
  /** Why this text cannot take a variable's value. The reason continues a sentence. */
  valueProblem?(value: string, isSecret: boolean): string | undefined;
  readonly source?: Source;
  /** An image or a name, in which a placeholder must not be left. */
  readonly mustBeFilled?: boolean;
}

/** Its groups are the escape, the `#` of a length, the name and the operator, which may hold two levels of braces. */
const PLACEHOLDER = /(\$?)\$\{(#?)([A-Za-z_]\w*)(?![\w.])((?:[^{}\n]|\{(?:[^{}\n]|\{[^{}\n]*\})*\}){0,4096})\}/g;

export function hasVariables({ vars, secrets }: VariableInputs): boolean {
  return vars.length + secrets.length > 0;
}

/** A chart's output is filled after its values are. This mark hides from that second pass what the first one left. */
const FILLED = '$fieldwise-filled{';
const FILLED_MARKS = /\$fieldwise-filled\{/gi;

export function withoutFilledMarks(text: string): string {
  return text.replace(FILLED_MARKS, () => '${');
}

/** Whether two names differ only in case and underscores, or by one character that is added, changed or moved. */
function isNearMiss(written: string, declared: string): boolean {
  const a = written.toUpperCase().replaceAll('_', '');
  const b = declared.toUpperCase().replaceAll('_', '');
  if (a === b) return true;
  if (b.length < 3) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const isSameAfter = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwapped = a[at] === b[at + 1] && a[at + 1] === b[at] && isSameAfter(2, 2);
  return isSwapped || isSameAfter(1, 1) || isSameAfter(1, 0) || isSameAfter(0, 1);
}

/** Fills placeholders in texts, and gathers what there is to report. No message quotes more of a text than a name. */
export class Filler {
  readonly faults: Fault[] = [];
  /** The values of `secrets`, and what operators have made of them. */
  readonly secretValues: Set<string>;
  readonly #warnings = new Map<string, string>();
  readonly #values: ReadonlyMap<string, string>;
  readonly #secretNames: ReadonlySet<string>;
  readonly #decrypted: readonly string[];
  readonly #observer: VariableInputs['observer'];
  readonly #usedNames: VariableInputs['usedNames'];

  /** `decrypted` are the values that SOPS decrypted. Those of a Secret's `data` are base64. */
  constructor({ vars, secrets, observer, usedNames }: VariableInputs, decrypted: readonly string[] = []) {
    this.#observer = observer;
    this.#usedNames = usedNames;
    this.#decrypted = decrypted
      .flatMap((value) => [value, Buffer.from(value, 'base64').toString()])
      .filter((value) => value.includes('${'));
    this.#values = new Map([...vars, ...secrets].map(({ name, value }) => [name, value]));
    this.#secretNames = new Set(secrets.map(({ name }) => name));
    this.secretValues = new Set(secrets.map(({ value }) => value));
  }

  /** One for each name that looks misspelt, and for each empty secret that is used. */
  get warnings(): string[] {
    return [...this.#warnings.values()];
  }

  refuse({ describe, source }: TextPlace, problem: string): void {
    this.faults.push({ message: `${describe()} ${problem}`, source });
  }

  fill(text: string, place: TextPlace): string {
    if (!text.includes('${')) return text;
    // A script has defaults of its own, which the shell must see.
    const isScript = text.trimEnd().includes('\n') || place.path.includes('command') || place.path.includes('args');
    // A password may hold `${a=b}` by chance, and no plan could show that it was changed.
    const isDecrypted = this.#decrypted.some((value) => text.includes(value));
    return this.#fill(text, place, isScript || isDecrypted);
  }

  /** For filled text that goes into a chart. Only what a second pass would change gets the mark. */
  markFilled(text: string): string {
    const isActive = ([, , , name = '', operator = '']: RegExpExecArray): boolean =>
      this.#values.has(name) || defaultIn(operator) !== undefined || operator.includes('${');
    return text.matchAll(PLACEHOLDER).some(isActive) ? text.replaceAll('${', () => FILLED) : text;
  }

  #fill(text: string, place: TextPlace, keepsDefaults: boolean): string {
    const fillPart = (part: string): string => this.#fill(part, place, keepsDefaults);
    return text.replace(PLACEHOLDER, (whole, escaped: string, hash: string, name: string, operator: string) => {
      const value = this.#values.get(name);
      if (value !== undefined) this.#noteUse(name);
      const fallback = keepsDefaults || hash ? undefined : defaultIn(operator);
      if (escaped && (value ?? fallback) !== undefined) return whole.slice(1);
      if (value === undefined) {
        if (!escaped) this.#reportUndeclared(name, place, fallback !== undefined);
        return fallback === undefined ? `${escaped}\${${hash}${name}${fillPart(operator)}}` : fillPart(fallback);
      }

      const problem = place.valueProblem?.(value, this.#secretNames.has(name));
      if (problem) this.refuse(place, problem);
      if (value === '' && this.#secretNames.has(name) && defaultIn(operator) === undefined)
        this.#warn(
          name,
          place,
          `uses \`${name}\`, which is empty in \`secrets\`. A GitHub secret is empty if it is not set, or not given to this run.`,
        );

      const length = operator === '' ? String([...value].length) : undefined;
      const result = hash ? length : applyOperator(value, operator, fillPart);
      if (result === undefined) {
        const forms = `\`\${${name}:=default}\`, \`\${${name}:0:7}\` or \`\${${name}/old/new}\``;
        const remedy = `Use one such as ${forms}, or start it with \`$$\` to leave it for a shell.`;
        this.refuse(place, `has a form of \`\${${name}}\` that is not supported. ${remedy}`);
        return whole;
      }
      if (this.#secretNames.has(name) && value !== '' && !hash) this.secretValues.add(result);
      return result;
    });
  }

  #noteUse(name: string): void {
    this.#observer?.noteVariable(name);
    this.#usedNames?.add(name);
  }

  #reportUndeclared(name: string, place: TextPlace, hasDefault: boolean): void {
    const isRefused = place.mustBeFilled && !hasDefault;
    if (!isRefused && this.#warnings.has(name)) return;
    const meant = this.#values.keys().find((declared) => isNearMiss(name, declared));
    const problem = `has \`\${${name}}\`, which is not in \`vars\` or \`secrets\`.`;
    if (isRefused) {
      this.refuse(place, `${problem} ${meant ? `Did you mean \`${meant}\`?` : 'Declare it, or give it a default.'}`);
    } else if (meant) {
      this.#warn(name, place, `${problem} Did you mean \`${meant}\`?`);
    }
  }

  #warn(name: string, { describe, source }: TextPlace, problem: string): void {
    const file = source ? `${source.file}:${source.line}: ` : '';
    if (!this.#warnings.has(name)) this.#warnings.set(name, `${file}${describe()} ${problem}`);
  }
}
