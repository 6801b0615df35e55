import { resolve } from 'node:path';
import type { Fault } from '../model/object.ts';
import type { Rendered } from '../model/rendered.ts';
import { buildAll, dropBuildParts, isBuild, PUBLISHED_CHART } from './builds.ts';
import { missedExclusionWarnings } from './exclusions.ts';
import { displayPath } from './files/file.ts';
import { combineReads, ManifestReader, type ManifestsRead, onlyFaults } from './files/reader.ts';
import type { ChartRead } from './helm/helm.ts';
import { unusedValuesWarnings } from './helm/unused-values.ts';
import { LimitError } from './limits.ts';
import type { Release, RenderRequest } from './request.ts';
import { CHART, KUSTOMIZATION } from './source-types.ts';
import { type Input, type PathLine, resolvePathLines } from './sources.ts';
import { ciphertextFaults } from './transform/sops.ts';
import { transform } from './transform/transforms.ts';
import { cutSecretFaults } from './transform/variables-checks.ts';

export type { Release, RenderRequest } from './request.ts';

/** Each input once, in the order in which it is first found. */
function distinct(pathLines: readonly PathLine[]): Input[] {
  const inputs = new Map<string, Input>();
  for (const input of pathLines.flatMap((entry) => entry.inputs))
    if (input.named || !inputs.has(input.real)) inputs.set(input.real, input);
  return [...inputs.values()];
}

/** A line that gives no objects is an error, because all that it gave before would be pruned. */
function emptyLineFaults(pathLines: readonly PathLine[], readings: ReadonlyMap<string, ManifestsRead>): Fault[] {
  const isEmpty = ({ real }: Input): boolean => {
    const reading = readings.get(real);
    return reading !== undefined && reading.manifests.length + reading.faults.length === 0;
  };
  return pathLines
    .filter(({ inputs }) => inputs.length > 0 && inputs.every(isEmpty))
    .map(({ text }) => ({
      message: `\`${text}\` in \`path\` holds no objects. If it is meant to be empty, remove that line.`,
    }));
}

function unusedValuesFaults({ values, set, setString }: RenderRequest, hasChart: boolean): Fault[] {
  const given = Object.entries({ values, set, 'set-string': setString }).filter(
    ([, lines]) => lines.length > 0 && !hasChart,
  );
  return given.map(([input]) => ({
    message: `\`${input}\` is given, but \`path\` holds no Helm chart. Name a folder with a Chart.yaml, give \`chart\`, or remove it.`,
  }));
}

function unusedFlagsFaults({ kustomizeFlags }: RenderRequest, inputs: readonly Input[]): Fault[] {
  if (kustomizeFlags.length === 0 || inputs.some(({ type }) => type === KUSTOMIZATION)) return [];
  const remedy = 'Name a folder with a kustomization.yaml, or remove it.';
  return [{ message: `\`kustomize-flags\` is given, but \`path\` holds no kustomization. ${remedy}` }];
}

async function readAll(inputs: readonly Input[], request: RenderRequest): Promise<Map<string, ChartRead>> {
  const reader = new ManifestReader(request.signal);
  const builds = inputs.filter(isBuild);
  const files = inputs.filter((input) => !isBuild(input));
  const read = await reader.files(files.map(({ path }) => [path, displayPath(request.cwd, path)]));
  const readings = builds.length > 0 || request.chart ? await buildAll(builds, request, reader) : new Map();
  for (const [index, { real }] of files.entries()) readings.set(real, read[index]);
  return readings;
}

export type SourceRequest = Pick<RenderRequest, 'cwd' | 'path' | 'chart' | 'values'>;

/** What `path` and `chart` stand for. */
export interface Sources {
  readonly pathLines: readonly PathLine[];
  readonly inputs: readonly Input[];
  readonly hasChart: boolean;
}

export async function findSources(request: SourceRequest): Promise<Sources> {
  const pathLines = await resolvePathLines(resolve(request.cwd), request.path);
  const found = distinct(pathLines);
  const inputs = request.chart || found.some(isBuild) ? dropBuildParts(found, request) : found;
  return { pathLines, inputs, hasChart: request.chart !== undefined || inputs.some(({ type }) => type === CHART) };
}

/** The steps after the sources ask the cluster only for schemas, which no record of a render holds. */
function withNotedSchemaReads(request: RenderRequest): RenderRequest {
  return {
    ...request,
    release() {
      request.observer?.noteUnrecordable();
      return request.release();
    },
  };
}

/**
 * Turns `chart` and `path` into manifests. It returns all faults of the input together, and throws only for `release`
 * and `signal`.
 */
export async function render(given: RenderRequest, found?: Sources): Promise<Rendered> {
  let release: Promise<Release> | undefined;
  const usedNames = new Set<string>();
  const request = { ...given, usedNames, cwd: resolve(given.cwd), release: () => (release ??= given.release()) };
  const { pathLines, inputs, hasChart } = found ?? (await findSources(request));
  const pathFaults = pathLines.flatMap(({ faults }) => faults);
  try {
    const readings = await readAll(inputs, request);
    const unusedInputs = [...unusedValuesFaults(request, hasChart), ...unusedFlagsFaults(request, inputs)];
    const unusedValues = [...readings.values()].flatMap((read) => (read.unusedValues ? [read.unusedValues] : []));
    const sources = combineReads([
      onlyFaults(...(pathFaults.length > 0 ? pathFaults : unusedInputs)),
      {
        ...onlyFaults(),
        warnings: [...missedExclusionWarnings(request, inputs), ...unusedValuesWarnings(unusedValues)],
      },
      ...[PUBLISHED_CHART, ...inputs.map(({ real }) => real)].flatMap((key) => readings.get(key) ?? []),
      onlyFaults(...emptyLineFaults(pathLines, readings)),
    ]);
    const all = await transform(sources, withNotedSchemaReads(request));
    const faults = [...all.faults, ...ciphertextFaults(all.manifests)];
    // A source that has failed may be the one that uses a name.
    if (faults.length === 0) faults.push(...cutSecretFaults(request.secrets, usedNames));
    const chart = readings.get(PUBLISHED_CHART)?.chart;
    // Each chart warns of the same values.
    const warnings = [...new Set(all.warnings)];
    if (all.manifests.length + faults.length > 0) return { ...all, faults, warnings, hasChart, chart };
    const message = '`path` gives nothing to apply. Name a file, a folder or a glob that holds manifests.';
    return { ...onlyFaults({ message }), hasChart };
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return { ...onlyFaults(...pathFaults, { message: error.message, source: error.source }), hasChart };
  }
}
