import { resolve } from 'node:path';
import { err, ok, type Result } from '../../model/result.ts';
import type { RunSettings, SetSettings } from '../../model/settings.ts';
import { makesNoPlan } from '../../model/status.ts';
import { displayPath, readText, tryStat } from '../../render/files/file.ts';
import { MAX_OBJECT_TEXT } from '../../render/limits.ts';
import { type Inputs, namedSetsOf, runSettingsOf, setSettingsOf } from '../inputs.ts';
import type { SettingsFaults, SettingsRequest } from '../load.ts';
import { either } from '../parsers.ts';
import { type EnabledSet, type EnvironmentSets, resolveEnvironment } from './environment.ts';
import { withStepInputs } from './layering.ts';
import { nearestHint } from './nearest.ts';
import { rebasePaths } from './paths.ts';
import { readFileName, readStructure, type SetsFile, unknownSetMessage } from './structure.ts';
import { type LineFault, parseTree } from './tree.ts';

export interface FileRequest extends SettingsRequest {
  /** As the user gave it. */
  readonly config: string;
  /** An input that is not valid is absent, and the caller reports it. */
  readonly inputs: Inputs;
  /** The inputs that win over the file. */
  readonly chosen: Partial<Inputs>;
}

/** The name in a file that is not valid YAML, so that the step still finds its comment. */
function salvageName(text: string): string | undefined {
  const tree = parseTree(/^name:.*/m.exec(text)?.[0] ?? '');
  return tree.ok ? readFileName(tree.value.root, []) : undefined;
}

function checkEnvironment(file: SetsFile, { inputs, label, textOf }: FileRequest, faults: LineFault[]): void {
  const { environment } = inputs;
  const names = [...file.environments.keys()];
  const choices = either(names.map((name) => `\`${name}\``));
  const line = file.lines.get('environments') ?? 1;
  if (environment === undefined) {
    const isRequired = names.length > 0 && !textOf('environment')?.trim();
    if (isRequired) faults.push({ line, message: `${label('environment')} is required: ${choices}.` });
  } else if (!file.environments.has(environment)) {
    const known = names.length > 0 ? `. Choose ${choices}.` : ', which has none.';
    const hint = names.length > 1 ? nearestHint(environment, names) : '';
    faults.push({ line, message: `\`${environment}\` is not an environment of the file${known}${hint}` });
  }
}

/** By name. A file with no environments has one, with no name. */
type Environments = ReadonlyMap<string | undefined, EnvironmentSets>;

/** Checks every environment. */
function resolveEnvironments(file: SetsFile, request: FileRequest, faults: LineFault[]): Environments {
  const { inputs, command, destroy } = request;
  const named = namedSetsOf(inputs);
  const renders = (set: string): boolean => {
    // A limited destroy renders the other sets, to see what they still need.
    if (destroy) return named !== undefined && !named.includes(set);
    return !makesNoPlan(command);
  };
  const replaced = Object.keys(request.chosen).filter((key) => !['vars', 'images', 'mask'].includes(key));
  const environments = new Map<string | undefined, EnvironmentSets>();
  for (const environment of file.environments.size > 0 ? file.environments.values() : [undefined]) {
    const isChosen = environment?.name === inputs.environment;
    const resolved = resolveEnvironment(file, environment, { step: inputs, isChosen, renders, replaced }, faults);
    environments.set(environment?.name, resolved);
  }
  return environments;
}

function checkSelection(
  file: SetsFile,
  chosen: EnvironmentSets | undefined,
  { inputs, destroy, label }: FileRequest,
  faults: LineFault[],
): void {
  const byName = `run destroy with ${label('name')} and ${label('namespace')}, and without the file.`;
  for (const name of new Set(inputs.sets?.flat())) {
    const set = file.sets.get(name);
    if (!set && name !== '*') {
      const hint = destroy ? ` If it has left the file, ${byName}` : '';
      const message = unknownSetMessage(name, 'the sets to run', file.sets.keys()) + hint;
      faults.push({ line: file.lines.get('sets') ?? 1, message });
    } else if (set && chosen && !chosen.sets.some((enabled) => enabled.name === name)) {
      const where = inputs.environment ? ` in \`${inputs.environment}\`` : '';
      const hint = destroy ? ` To remove it now, ${byName}` : '';
      const message = `The set \`${name}\` is not enabled${where}, so it cannot be run by name. A run of all sets removes it.${hint}`;
      faults.push({ line: set.line, message });
    }
  }
}

function settingsOfFile(
  file: string,
  name: string,
  { shared, sets }: EnvironmentSets,
  environments: Environments,
  request: FileRequest,
): RunSettings {
  const { inputs, chosen, command, cwd } = request;
  const named = namedSetsOf(inputs);
  const isSelected = (set: EnabledSet): boolean => named?.includes(set.name) ?? true;
  const settingsOfSet = (set: EnabledSet): SetSettings => {
    const merged = withStepInputs(rebasePaths(set.options, file, cwd), inputs, chosen);
    const occasion = { merge: request.merge, destroy: request.destroy && isSelected(set) };
    return {
      ...setSettingsOf(set.name, merged, command, occasion),
      needs: set.options.needs,
      source: { file, line: set.line },
      isCommitted: true,
    };
  };
  const sharedInputs = withStepInputs(shared, inputs, chosen);
  const lacking = new Set(inputs.sets?.flat()).difference(new Set(['*', ...sets.map((set) => set.name)]));
  return {
    ...runSettingsOf(sharedInputs, command, request),
    config: {
      file,
      name,
      environment: inputs.environment,
      environments: new Map([...environments].map(([key, { sets }]) => [key, sets.map((set) => set.name)])),
      namespace: inputs.namespace,
      isLimited: named !== undefined || Boolean(inputs.only?.length),
      others: sets.filter((set) => !isSelected(set)).map(settingsOfSet),
      namedRemoved: [...lacking].map((set) => setSettingsOf(set, sharedInputs, command, request)),
      stepImages: inputs.images ?? [],
      stepAllowDelete: inputs['allow-delete'] ?? [],
    },
    sets: sets.filter(isSelected).map(settingsOfSet),
  };
}

/** Each fault once, in the order of the file. One in `defaults` is found for every set of every environment. */
function refuse(file: string, name: string | undefined, faults: readonly LineFault[]): Result<never, SettingsFaults> {
  const distinct = new Map(faults.map((fault) => [`${fault.line} ${fault.message}`, fault]));
  const sorted = [...distinct.values()].sort((a, b) => a.line - b.line);
  return err({ name, faults: sorted.map(({ line, message }) => ({ message, source: { file, line } })) });
}

/** Reads a file of many sets, and lays the step's inputs over it. */
export function readConfigFile(request: FileRequest): Result<RunSettings, SettingsFaults> {
  const path = resolve(request.cwd, request.config);
  const file = displayPath(request.cwd, path);
  if ((tryStat(path)?.size ?? 0) > MAX_OBJECT_TEXT)
    return refuse(file, undefined, [{ line: 1, message: 'The file is over the limit of 3 MiB. Split it.' }]);
  const text = readText(path, file);
  if (!text.ok) return err({ faults: [text.error] });
  const tree = parseTree(text.value);
  if (!tree.ok) return refuse(file, salvageName(text.value), [tree.error]);

  const faults = [...tree.value.faults];
  const written = readStructure(tree.value.root, faults);
  if (!written) return refuse(file, readFileName(tree.value.root, []), faults);
  checkEnvironment(written, request, faults);
  const environments = resolveEnvironments(written, request, faults);
  const chosen = environments.get(request.inputs.environment);
  if (!makesNoPlan(request.command)) checkSelection(written, chosen, request, faults);
  if (!written.name || !chosen || faults.length > 0) return refuse(file, written.name, faults);
  return ok(settingsOfFile(file, written.name, chosen, environments, request));
}
