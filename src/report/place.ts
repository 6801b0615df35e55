import { get, isList, isMap, type Json } from '../model/json.ts';
import type { Identity } from '../model/object.ts';
import type { Step } from '../model/path.ts';
import { type FieldPattern, matchesObject, matchesStep, type PathPattern, type StepPattern } from '../model/pattern.ts';
import { isCredentialKey, isPlaceholder, isPointerKey } from './credential.ts';

/**
 * `secret`: a Secret's data or what `mask` names; a map keeps its keys. `sealed`: beneath that, hidden whole.
 * `credential`: under a credential-like key. `nested`: one key further down. `schema`: a CRD's, which holds no values.
 */
type Rule = 'open' | 'secret' | 'sealed' | 'credential' | 'nested' | 'schema';

/** What masking knows about a place in an object from the way that leads there. */
export interface Place {
  readonly rule: Rule;
  /** What is left of each `mask` pattern that has matched so far. */
  readonly patterns: readonly PathPattern[];
}

const SECRET_DATA: PathPattern = [{ field: /^(?:data|stringData)$/ }];

export function rootOf(id: Pick<Identity, 'kind' | 'name'>, mask: readonly FieldPattern[]): Place {
  const patterns = mask.filter(({ object }) => matchesObject(object, id)).map(({ path }) => path);
  return { rule: 'open', patterns: id.kind === 'Secret' ? [SECRET_DATA, ...patterns] : patterns };
}

/** A path names a keyed item by its key alone, so a pattern that asks for more may match it: mask on doubt. */
function mayMatch(pattern: StepPattern, step: Step, content: Json | undefined): boolean {
  if (typeof step !== 'object') return matchesStep(pattern, step, content);
  if ('item' in pattern && 'key' in step) {
    return matchesStep({ item: pattern.item.filter(([name]) => Object.hasOwn(step.key, name)) }, step);
  }
  return 'index' in pattern || matchesStep(pattern, step);
}

function ruleOfItem(rule: Rule, step: Exclude<Step, string>, list: Json | undefined): Rule {
  const flag = typeof step === 'number' && isList(list) ? list[step - 1] : undefined;
  const isArgument = typeof flag === 'string' && /^--?[\w.-]+$/.test(flag) && isCredentialKey(flag);
  return isArgument && isList(list) && !String(list[step as number]).startsWith('--') ? 'credential' : rule;
}

function ruleOfKey(rule: Rule, key: string, map: Json | undefined): Rule {
  if (key === 'openAPIV3Schema') return 'schema';
  if (key === 'stringData' || (key === 'data' && get(map, 'kind') === 'Secret')) return 'secret';
  const name = key === 'value' ? (get(map, 'name') ?? get(map, 'key')) : key;
  if (typeof name === 'string' && isCredentialKey(name)) return 'credential';
  return rule === 'credential' && !isPointerKey(key) ? 'nested' : 'open';
}

function ruleAt({ rule }: Place, step: Step, parent: Json | undefined): Rule {
  if (rule === 'secret' || rule === 'sealed') return 'sealed';
  if (rule === 'schema') return rule;
  return typeof step === 'string' ? ruleOfKey(rule, step, parent) : ruleOfItem(rule, step, parent);
}

/** The place one step down. `parent` and `content` are the values on either side of the step, as far as known. */
export function enter(place: Place, step: Step, parent: Json | undefined, content: Json | undefined): Place {
  const rule = ruleAt(place, step, parent);
  if (place.patterns.length === 0) return rule === place.rule ? place : { rule, patterns: [] };
  const patterns = place.patterns.flatMap(([first, ...rest]) =>
    first && mayMatch(first, step, content) ? [rest] : [],
  );
  const matched = rule !== 'sealed' && patterns.some((rest) => rest.length === 0);
  return matched ? { rule: 'secret', patterns: [] } : { rule, patterns };
}

/** Whether the whole of a value is hidden at this place. */
export function hides({ rule }: Place, value: Json): boolean {
  if (rule === 'open' || rule === 'schema') return false;
  if (rule === 'sealed') return true;
  if (rule === 'secret') return !isMap(value);
  if (typeof value === 'string') return !isPlaceholder(value);
  return rule === 'credential' && value !== null && typeof value !== 'boolean' && !isMap(value) && !isList(value);
}
