import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import memoize from 'memoize';
import { type Json, textAt } from '../model/json.ts';
import type { PublishedChart } from '../model/settings.ts';
import { displayPath, readTextOrEmpty } from './files/file.ts';
import { listChartFiles } from './helm/chart-files.ts';
import { findLocalDependencies, readDependencies } from './helm/dependencies.ts';
import { locateChart } from './helm/published/location.ts';
import type { SourceRequest, Sources } from './render.ts';
import { CHART } from './source-types.ts';
import { isCiphertext } from './transform/sops-format.ts';

/** The files that the render of a set with a chart reads. */
export interface SourceFiles {
  /** Whether the render may need a download, or `sops`. */
  isCostly(): boolean;
  /** Of the names and bytes of the files that Helm loads from the charts' folders. Absent if one cannot be read, or if there are too many. */
  digestCharts(): string | undefined;
  /** The same for all other files. These are small and change more often, so they are compared first. */
  digestOthers(): string | undefined;
}

/** A chart at the root of a repository has all of the repository as its files. */
const MAX_FILES = 20_000;
const MAX_DIGESTED_BYTES = 64 << 20;

const EXACT_VERSION = /^v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?$/;

function readRemoteDependencies(chart: string): Json[] {
  return readDependencies(chart).filter((dependency) => /^(?!file:\/\/)./.test(textAt(dependency, 'repository') ?? ''));
}

/** Whether a download of its dependencies gives the same charts each time. An alias means what the machine says. */
function hasFixedDependencies(chart: string): boolean {
  const isLocked = ['Chart.lock', 'requirements.lock'].some((file) => existsSync(join(chart, file)));
  return readRemoteDependencies(chart).every(
    (dependency) =>
      textAt(dependency, 'repository')?.includes('://') &&
      (isLocked || EXACT_VERSION.test(textAt(dependency, 'version') ?? '')),
  );
}

/** The files of the `chart` input. Absent if its address may stand for another chart tomorrow. */
function publishedFilesOf(chart: PublishedChart, cwd: string): string[] | undefined {
  const location = locateChart(chart, cwd);
  if (!location.ok) return undefined;
  const { value } = location;
  if (value.type === 'file') return [value.path];
  return value.type === 'alias' || (value.type === 'url' && !chart.version) ? undefined : [];
}

function digestFiles(paths: Iterable<string>, cwd: string): string | undefined {
  const hash = createHash('sha256');
  let files = 0;
  let size = 0;
  try {
    for (const path of paths) {
      const bytes = readFileSync(path);
      size += bytes.length;
      if (++files > MAX_FILES || size > MAX_DIGESTED_BYTES) return undefined;
      hash
        .update(`${path.startsWith(cwd) ? path.slice(cwd.length) : displayPath(cwd, path)}\0${bytes.length}\0`)
        .update(bytes);
    }
  } catch {
    // The render says what is wrong with the file.
    return undefined;
  }
  return hash.digest('hex');
}

/** Absent if the set has no chart, or if only a render can tell what it reads, as for a kustomization. */
export function sourceFilesOf(
  request: SourceRequest,
  { pathLines, inputs, hasChart }: Sources,
): SourceFiles | undefined {
  const isKnown =
    inputs.every(({ type }) => !type || type === CHART) && pathLines.every(({ faults }) => !faults.length);
  if (!hasChart || !isKnown) return undefined;
  const cwd = resolve(request.cwd);
  const published = request.chart ? publishedFilesOf(request.chart, cwd) : [];
  if (!published) return undefined;
  const charts = inputs.filter(({ type }) => type).map(({ path }) => dirname(path));
  const folders = charts.flatMap((chart) => [chart, ...findLocalDependencies(chart)]);
  if (!folders.every(hasFixedDependencies)) return undefined;

  const plain = [
    ...request.values.map((file) => resolve(cwd, file)),
    ...inputs.filter(({ type }) => !type).map(({ path }) => path),
  ];
  // Which of the files are inputs, and in which order, shapes the render too.
  const others = [...inputs.filter(({ type }) => type).map(({ path }) => path), ...plain, ...published];
  function* listChartFolders(): Generator<string> {
    for (const folder of folders) yield* listChartFiles(folder).map((name) => join(folder, name));
  }
  return {
    isCostly: () =>
      request.chart !== undefined ||
      folders.some((folder) => readRemoteDependencies(folder).length > 0) ||
      plain.some((path) => isCiphertext(readTextOrEmpty(path))),
    digestCharts: memoize(() => digestFiles(listChartFolders(), cwd)),
    digestOthers: memoize(() => digestFiles(others, cwd)),
  };
}
