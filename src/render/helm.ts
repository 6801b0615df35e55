import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Chart, failure, fileIn, readOutput, readsClock } from './chart.ts';
import { withDependencies } from './dependencies.ts';
import { shown } from './file.ts';
import { type Run, run, type Surroundings } from './program.ts';
import { type Reader, type Reading, refusal } from './reader.ts';
import type { Release, RenderRequest } from './request.ts';
import { valuesOf } from './values.ts';

/** These would point Helm at another cluster than the plan's, or make it print what it renders. */
const OVERRIDES = /^HELM_(?:KUBE|NAMESPACE$|DEBUG$|DRIVER)/;
/** `lookup` fails for an API that the cluster lacks, as it does before the chart's own CRDs are installed. */
const UNKNOWN_API = /unable to get apiresource from unstructured.*could not find the requested resource/s;

function surroundings({ cwd, env, signal }: RenderRequest, scratch: string): Surroundings {
  const kept = Object.fromEntries(Object.entries(env).filter(([name]) => !OVERRIDES.test(name)));
  return {
    cwd,
    signal,
    env: { ...kept, KUBECONFIG: join(scratch, 'kubeconfig'), KUBECACHEDIR: join(scratch, 'cache') },
  };
}

function serverFlags(version: string): string[] {
  // Helm 3 asks the cluster for its capabilities only with a flag that Helm 4 refuses.
  return ['--dry-run=server', '--disable-openapi-validation', ...(version.startsWith('v3.') ? ['--validate'] : [])];
}

function clientFlags({ kubeVersion, apiVersions }: Release): string[] {
  return [`--kube-version=${kubeVersion}`, ...apiVersions.map((api) => `--api-versions=${api}`)];
}

/**
 * Renders twice, side by side, to find what is random. With `--output-dir` Helm keeps no objects to look up in the
 * cluster, so it neither fails on a kind whose CRD is still to come nor minds who owns what exists, and `lookup` works.
 */
async function template(
  chart: Chart,
  { name, namespace, upgrade }: Release,
  flags: readonly string[],
  scratch: string,
  around: Surroundings,
): Promise<[string, string] | Run> {
  const folders = await Promise.all([mkdtemp(join(scratch, 'output-')), mkdtemp(join(scratch, 'output-'))]);
  const common = ['template', '--include-crds', `--namespace=${namespace}`, `--is-upgrade=${upgrade}`, ...flags];
  const helm = (folder: string, env = around.env): Promise<Run> =>
    run('helm', [...common, `--output-dir=${folder}`, '--', name, chart.folder], { ...around, env });
  // A second later and some hours and minutes away, so that what a chart takes from the clock differs too.
  const later = (): Promise<Run> => sleep(1000).then(() => helm(folders[1], { ...around.env, TZ: 'Pacific/Chatham' }));
  const runs = await Promise.all([helm(folders[0]), readsClock(chart) ? later() : helm(folders[1])]);
  return runs.find(({ status }) => status !== 'ok') ?? folders;
}

async function renderIn(scratch: string, path: string, request: RenderRequest, reader: Reader): Promise<Reading> {
  const around = surroundings(request, scratch);
  const checkout = { folder: dirname(path), shown: shown(request.cwd, dirname(path)) };
  const values = await valuesOf(request, scratch);
  if (values.faults.length > 0) return refusal(...values.faults);
  const asked = request.release();
  // It is awaited below, and may fail while Helm is still at work.
  asked.catch(() => undefined);
  const [version, folder] = await Promise.all([
    run('helm', ['version', '--short'], around),
    withDependencies(checkout.folder, scratch, around),
  ]);
  if (version.status === 'missing') {
    const message = `The chart in ${checkout.shown} needs \`helm\`, which is not on PATH. Install it in an earlier step.`;
    return refusal({ message, source: { file: fileIn(checkout, 'Chart.yaml'), line: 1 } });
  }
  if (typeof folder !== 'string') return refusal(...failure(checkout, folder.stderr, values, []));

  const [chart, release] = [{ ...checkout, folder }, await asked];
  await writeFile(join(scratch, 'kubeconfig'), release.kubeconfig, { mode: 0o600 });
  const attempt = (flags: readonly string[]): ReturnType<typeof template> =>
    template(chart, release, [...flags, ...values.flags], scratch, around);
  const seeing = await attempt(serverFlags(version.stdout));
  const blind = 'stderr' in seeing && UNKNOWN_API.test(seeing.stderr);
  const output = blind ? await attempt(clientFlags(release)) : seeing;
  if ('stderr' in output) return refusal(...failure(chart, output.stderr, values, [release.name, release.namespace]));
  const { manifests, faults } = await readOutput(chart, output, reader, request.signal);
  return { manifests: blind ? manifests.map((manifest) => ({ ...manifest, blind })) : manifests, faults };
}

export async function renderChart(path: string, request: RenderRequest, reader: Reader): Promise<Reading> {
  // The runner empties its own folder after a job, even one that was killed.
  const scratch = await mkdtemp(join(request.env.RUNNER_TEMP || tmpdir(), 'fieldwise-helm-'));
  try {
    return await renderIn(scratch, path, request, reader);
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}
