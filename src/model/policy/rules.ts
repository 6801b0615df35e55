import { type Hook, hookOf } from '../hook.ts';
import type { Identity, KubeObject, Manifest } from '../object.ts';
import { matchesObject, type PathPattern, parsePathPattern } from '../pattern.ts';
import { err, ok, type Result } from '../result.ts';
import type { SetSettings } from '../settings.ts';
import { annotation, holdMark, isCreateOnly, keepMark, skipMark } from './marks.ts';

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

/** The object's rules, or what is wrong with its annotations. */
export function rulesOf(
  { object, fromChart }: Pick<Manifest, 'object' | 'fromChart'>,
  id: Identity,
  settings: Pick<SetSettings, 'forceConflicts' | 'recreate' | 'wait' | 'ignoreFields'>,
): Result<Rules> {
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
    force: flag('fieldwise/force-conflicts') ?? flag('pipecd.dev/force-conflicts') ?? settings.forceConflicts,
    recreate: flag('fieldwise/recreate') ?? settings.recreate.some((pattern) => matchesObject(pattern, id)),
    wait: flag('fieldwise/wait') ?? settings.wait,
    wave: integer('fieldwise/wave') ?? integer('argocd.argoproj.io/sync-wave') ?? 0,
    ignore: [
      ...(read('fieldwise/ignore-fields', 'paths such as .spec.replicas, one a line', paths) ?? []),
      ...settings.ignoreFields.filter(({ object }) => matchesObject(object, id)).map(({ path }) => path),
    ],
    hook: hookOf(object, fromChart),
    skip: skipMark(object),
    createOnly: isCreateOnly(object),
  };
  return faults.length > 0 ? err(faults.join(' ')) : ok(rules);
}
