import { existsSync } from 'node:fs';
import { cp, mkdtemp, writeFile } from 'node:fs/promises';
import { dirname, join, parse, resolve } from 'node:path';
import pMap from 'p-map';
import { type Json, listAt, textAt } from '../../model/json.ts';
import { err, ok, type Result } from '../../model/result.ts';
import { readYamlOrNull } from '../files/file.ts';
import { runDownload, runProgram } from '../program.ts';
import { listChartFiles } from './chart-files.ts';
import { askHelmOnce } from './once.ts';
import type { HelmOptions } from './options.ts';

export function readDependencies(chart: string): Json[] {
  return ['Chart.yaml', 'requirements.yaml']
    .map((file) => join(chart, file))
    .filter((path) => existsSync(path))
    .flatMap((path) => listAt(readYamlOrNull(path), 'dependencies'));
}

function readRepositories(chart: string): string[] {
  return readDependencies(chart).map((dependency) => textAt(dependency, 'repository') ?? '');
}

/** The folders of a chart's `file://` dependencies, at any depth. Each comes after those that it needs. */
export function findLocalDependencies(chart: string, seen = new Set([chart])): string[] {
  return readRepositories(chart).flatMap((repository) => {
    const folder = resolve(chart, repository.slice('file://'.length));
    if (!repository.startsWith('file://') || seen.has(folder) || !existsSync(folder)) return [];
    return [...findLocalDependencies(folder, seen.add(folder)), folder];
  });
}

export function findSubcharts(chartFile: string): string[] {
  return findLocalDependencies(dirname(chartFile)).map((folder) => resolve(folder, 'Chart.yaml'));
}

export function isLibraryChart(chartFile: string): boolean {
  return textAt(readYamlOrNull(chartFile), 'type') === 'library';
}

/** The table of `helm dependency list`, whose last column is each one's status. */
async function listDependencies(chart: string, programOptions: HelmOptions): Promise<string> {
  if (readRepositories(chart).length === 0) return '';
  return (await runProgram('helm', ['dependency', 'list', chart], programOptions)).stdout;
}

const MISSING = /\tmissing\s*$/m;
const WRONG_VERSION = /^(\S+)\s*\t.*\twrong version\s*$/gm;

/** The entries that `helm repo add` has made on this machine. */
export async function readAddedRepositories(programOptions: HelmOptions): Promise<readonly Json[]> {
  const config = (await askHelmOnce(['env', 'HELM_REPOSITORY_CONFIG'], programOptions)).stdout.trim();
  return listAt(readYamlOrNull(resolve(programOptions.cwd, config)), 'repositories');
}

/** Helm builds only from repositories that were added. Those that the user added bring their credentials. */
async function listRepositories(chart: string, programOptions: HelmOptions): Promise<Json[]> {
  const added = await readAddedRepositories(programOptions);
  const bare = (url = ''): string => url.replace(/\/$/, '');
  const wanted = new Set(readRepositories(chart).map((repository) => bare(repository).replace(/^alias:/, '@')));
  const used = added.filter(
    (entry) => wanted.has(bare(textAt(entry, 'url'))) || wanted.has(`@${textAt(entry, 'name')}`),
  );
  const urls = [...wanted].filter(
    (url) => /^https?:/.test(url) && !used.some((entry) => bare(textAt(entry, 'url')) === url),
  );
  return [...used, ...urls.map((url, index) => ({ name: `fieldwise-${index}`, url }))];
}

/** A chart that has all its dependencies. */
interface CompleteChart {
  readonly folder: string;
  /** The dependencies of which `charts/` holds another version than Chart.yaml names. Helm renders that one. */
  readonly outdated: readonly string[];
}

/**
 * The chart with all its dependencies, or Helm's error output. Missing ones are built in a copy
 * under `scratch`, which keeps the checkout's layout so that `file://../common` and `Chart.lock` still work.
 */
export async function buildDependencies(
  chart: string,
  scratch: string,
  programOptions: HelmOptions,
): Promise<Result<CompleteChart>> {
  const listed = await listDependencies(chart, programOptions);
  if (!MISSING.test(listed)) {
    return ok({ folder: chart, outdated: Array.from(listed.matchAll(WRONG_VERSION), ([, name = '']) => name) });
  }
  const copyOf = (folder: string): string => join(scratch, 'copy', folder.slice(parse(folder).root.length));
  const folders = [...findLocalDependencies(chart), chart];
  for (const folder of folders) {
    const files = listChartFiles(folder, (name) => join(folder, name) !== scratch).map((name) => join(folder, name));
    await pMap(files, (file) => cp(file, copyOf(file), { dereference: true }), { concurrency: 16 });
  }
  for (const folder of folders) {
    if (folder !== chart && !MISSING.test(await listDependencies(folder, programOptions))) continue;
    const cache = await mkdtemp(join(scratch, 'repositories-'));
    const config = join(cache, 'repositories.yaml');
    await writeFile(config, JSON.stringify({ repositories: await listRepositories(folder, programOptions) }), {
      mode: 0o600,
    });
    const env = {
      ...programOptions.env,
      HELM_REPOSITORY_CONFIG: config,
      HELM_REPOSITORY_CACHE: cache,
      HELM_CONTENT_CACHE: cache,
    };
    const built = await runDownload('helm', ['dependency', 'build', copyOf(folder)], { ...programOptions, env });
    if (built.status !== 'ok') return err(built.stderr);
  }
  return ok({ folder: copyOf(chart), outdated: [] });
}
