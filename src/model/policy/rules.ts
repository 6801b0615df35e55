import { type Hook, hookOf } from '../hook.ts';
import type { Identity, KubeObject, Manifest } from '../object.ts';
import { matchesObject, type PathPattern, parsePathPattern } from '../pattern.ts';
import { err, ok, type Result } from '../result.ts';
import type { SetSettings } from '../settings.ts';
import { annotation, hasMarks, holdMark, isCreateOnly, keepMark, skipMark } from './marks.ts';

/** How one object is treated. Its annotations win over the inputs. */
export interface Rules {
  readonly force: boolean;
  readonly recreate: boolean;
  readonly wait: boolean;
  readonly wave: number;
  readonly ignore: readonly PathPattern[];
  readonly hook?: Hook;
  /** The mark that says never to write it. */
  readonly skip?: string;
  /** It is created if it is absent, and never updated. */
  readonly createOnly?: boolean;
}

const OWN = ['force-conflicts', 'recreate', 'keep', 'wait', 'ignore-fields', 'wave'].map((name) => `fieldwise/${name}`);
const FLAGS = new Map([
  ['true', true],
  ['enabled', true],
  ['false', false],
  ['disabled', false],
]);

/** What `fieldwise/keep` says, as an annotation or a label. A misspelt value, or a disagreement, keeps the object. */
function keepFlag(object: KubeObject): boolean | undefined {
  const texts = [annotation(object, 'fieldwise/keep'), object.metadata.labels?.['fieldwise/keep']];
  const flags = texts.filter((text) => text !== undefined).map((text) => FLAGS.get(String(text).toLowerCase()));
  return flags.length === 0 ? undefined : flags.some((flag) => flag !== false);
}

/** The mark that forbids deleting this object, if it has one. */
export function keepMarkOf(live: KubeObject): string | undefined {
  const own = keepFlag(live);
  if (own === undefined) return keepMark(live);
  return own ? 'fieldwise/keep' : undefined;
}

/** The mark that delays this object's deletion, unless `fieldwise/keep: "false"` has confirmed it. */
export function holdMarkOf(live: KubeObject): string | undefined {
  return keepFlag(live) === false ? undefined : holdMark(live);
}

type RuleSettings = Pick<SetSettings, 'forceConflicts' | 'recreate' | 'wait' | 'ignoreFields'>;

function rulesByInputs(id: Identity, settings: RuleSettings): Rules {
  return {
    force: settings.forceConflicts,
    recreate: settings.recreate.some((pattern) => matchesObject(pattern, id)),
    wait: settings.wait,
    wave: 0,
    ignore: settings.ignoreFields.filter(({ object }) => matchesObject(object, id)).map(({ path }) => path),
    hook: undefined,
    skip: undefined,
    createOnly: false,
  };
}

/** The object's rules, or what is wrong with its annotations. */
export function rulesOf(
  { object, fromChart }: Pick<Manifest, 'object' | 'fromChart'>,
  id: Identity,
  settings: RuleSettings,
): Result<Rules> {
  const byInputs = rulesByInputs(id, settings);
  if (!hasMarks(object)) return ok(byInputs);
  const faults = Object.keys(object.metadata.annotations ?? {})
    .filter((name) => name.startsWith('fieldwise/') && !OWN.includes(name))
    .map((name) => `The annotation ${name} is unknown: the known ones are ${OWN.join(', ')}.`);
  const read = <T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined => {
    const text = annotation(object, name);
    const value = text === undefined ? undefined : parse(text);
    if (text !== undefined && value === undefined) faults.push(`The annotation ${name} must be ${expected}.`);
    return value;
  };
  const flag = (name: string): boolean | undefined =>
    read(name, '"true" or "false"', (text) => FLAGS.get(text.toLowerCase()));
  const integer = (name: string): number | undefined =>
    read(name, 'an integer', (text) => (/^[-+]?\d+$/.test(text) ? Number(text) : undefined));
  const paths = (text: string): PathPattern[] | undefined => {
    const parsed = text.split('\n').flatMap((line) => (line.trim() ? [parsePathPattern(line.trim())] : []));
    return parsed.every((path) => path !== undefined) ? parsed : undefined;
  };

  flag('fieldwise/keep');
  const rules: Rules = {
    force: flag('fieldwise/force-conflicts') ?? flag('pipecd.dev/force-conflicts') ?? byInputs.force,
    recreate: flag('fieldwise/recreate') ?? byInputs.recreate,
    wait: flag('fieldwise/wait') ?? byInputs.wait,
    wave: integer('fieldwise/wave') ?? integer('argocd.argoproj.io/sync-wave') ?? byInputs.wave,
    ignore: [
      ...(read('fieldwise/ignore-fields', 'paths such as .spec.replicas, one a line', paths) ?? []),
      ...byInputs.ignore,
    ],
    hook: hookOf(object, fromChart),
    skip: skipMark(object),
    createOnly: isCreateOnly(object),
  };
  return faults.length > 0 ? err(faults.join(' ')) : ok(rules);
}
