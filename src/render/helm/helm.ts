import { dirname } from 'node:path';
import { chartAddressOf } from '../../model/chart-address.ts';
import { digest } from '../../model/digest.ts';
import type { Fault, Manifest, Source } from '../../model/object.ts';
import { err, ok, type Result } from '../../model/result.ts';
import type { PublishedChart } from '../../model/settings.ts';
import { yieldToNetwork } from '../../startup/event-loop.ts';
import { displayPath } from '../files/file.ts';
import { ManifestReader, type ManifestsRead, onlyFaults } from '../files/reader.ts';
import { withScratchFolder } from '../program.ts';
import type { Release, RenderRequest } from '../request.ts';
import { type Chart, type ChartUses, inspectChart, sourceIn } from './chart.ts';
import { withLaterChecksums, withNewSecrets } from './checksums.ts';
import { readCrds } from './crds.ts';
import { buildDependencies } from './dependencies.ts';
import { digestChart, digestLookups } from './digest.ts';
import { dropDuplicates } from './duplicates.ts';
import { explainHelmFailure } from './failure.ts';
import { type HelmOptions, helmOptionsFor } from './options.ts';
import { readOutput } from './output.ts';
import { fetchChart, secretsInAddress } from './published/fetch.ts';
import { isRepeatableChart } from './repeatable.ts';
import { runTemplate, runTemplateEarly, type Template } from './template.ts';
import { findUnusedValues } from './unused-values.ts';
import { readValueKeys } from './value-keys.ts';
import { prepareValues, type Values } from './values.ts';
import { readHelmVersion, serverFlags } from './version.ts';

/** Renders once more if a checksum depends on a Secret that this render creates. See `checksums.ts`. */
async function settleChecksums(
  manifests: readonly Manifest[],
  absentSecrets: ReadonlySet<string>,
  template: Template,
  release: Release,
): Promise<readonly Manifest[]> {
  const withSecrets = withNewSecrets(release, manifests, absentSecrets);
  if (!withSecrets) return manifests;
  const { output } = await runTemplate(template, withSecrets);
  // A chart may refuse a first install that finds its Secret.
  if (!output.ok) return manifests;
  const { signal } = template.options;
  const later = await readOutput(template.chart, output.value, new Map(), new ManifestReader(signal), { signal });
  return withLaterChecksums(manifests, later.manifests);
}

export interface ChartRead extends ManifestsRead {
  /** The user's values that this chart does not read. Another chart of the set may. */
  readonly unusedValues?: readonly string[];
}

/** A chart that Helm can render as it is. */
interface LoadedChart extends Chart {
  /** Its missing dependencies were built, in a copy. */
  readonly isBuilt: boolean;
  readonly warnings?: readonly string[];
}

/** Where a chart comes from. */
interface ChartOrigin {
  /** Starts a message: "The chart in app". */
  readonly title: string;
  readonly source?: Source;
  load(scratch: string, programOptions: HelmOptions, values: Values): Promise<Result<LoadedChart, Fault[]>>;
}

function withUses(chart: LoadedChart, values: Values): ChartUses & { chart: LoadedChart; isRepeatable: boolean } {
  return { ...inspectChart(chart, values.text), chart, isRepeatable: isRepeatableChart(chart.folder) };
}

async function renderIn(
  scratch: string,
  origin: ChartOrigin,
  values: Values,
  request: RenderRequest,
  reader: ManifestReader,
): Promise<ChartRead> {
  const programOptions = helmOptionsFor(request);
  const pendingRelease = request.release();
  // It is awaited below. If it fails before that, it must not be an unhandled rejection.
  pendingRelease.catch(() => undefined);
  // The templates are read while Helm tells its version.
  const loading = origin
    .load(scratch, programOptions, values)
    .then((found) => (found.ok ? ok(withUses(found.value, values)) : found));
  const [version, loaded] = await Promise.all([readHelmVersion(request), loading]);
  if (!version.ok)
    return onlyFaults(...values.faults, { message: `${origin.title} ${version.error}`, source: origin.source });
  if (!loaded.ok) return onlyFaults(...new Set([...values.faults, ...loaded.error]));
  if (values.faults.length > 0) return onlyFaults(...values.faults);

  const { chart, clockUse, mayReadClock, readsFiles, looksUpSecrets, isRepeatable } = loaded.value;
  if (mayReadClock) request.observer?.noteUnrecordable();
  const flags = [...serverFlags(version.value), ...values.flags];
  const template = { chart, flags, isRepeatable, clockUse, looksUpSecrets, scratch, options: programOptions };
  const running = runTemplateEarly(template, request.releaseName?.(), pendingRelease);
  // Helm is started first. What needs none of its output is read while it runs.
  const reading = yieldToNetwork().then(async () => ({
    files: digestChart(chart.folder, { isBuilt: chart.isBuilt, readsFiles }),
    keys: readValueKeys(values, request),
    crds: await readCrds(chart.folder, (await request.recordedCrds) ?? [], request.signal),
  }));
  // Helm must not outlive its scratch folder, whatever else fails.
  await Promise.allSettled([running, reading]);
  const { output, lookedUp, absentSecrets } = await running;
  const { files, keys, crds } = await reading;
  const release = await pendingRelease;
  if (!output.ok) {
    const known = { names: [release.name, release.namespace], lookedUp, keys, isUpgrade: release.upgrade };
    return { manifests: [], faults: explainHelmFailure(chart, output.error, values, known), lookedUp };
  }
  const { manifests: all, faults } = await readOutput(chart, output.value, crds, reader, request);
  const settled = await settleChecksums(all, absentSecrets, template, release);
  const { manifests, notes } = dropDuplicates(settled, { ...release, isPublished: chart.published !== undefined });
  const chartsDigest = [files, digest(values.text), digestLookups(lookedUp, manifests)].join();
  const unusedValues = findUnusedValues(chart, values, keys);
  return {
    manifests,
    faults,
    notes,
    lookedUp,
    chartsDigest,
    unusedValues,
    warnings: chart.warnings,
    chart: chart.published,
  };
}

function renderFrom(origin: ChartOrigin, request: RenderRequest, reader: ManifestReader): Promise<ChartRead> {
  return withScratchFolder('helm', request, async (scratch) => {
    const values = await prepareValues(request, scratch);
    const read = await renderIn(scratch, origin, values, request, reader);
    return { ...read, secretValues: values.secretValues, warnings: [...values.warnings, ...(read.warnings ?? [])] };
  });
}

function describeOutdated(dependency: string, chart: string): string {
  return `The chart in ${chart} has another version of \`${dependency}\` in its charts folder than it asks for, and that one is rendered. Run \`helm dependency update\`, or remove the old copy.`;
}

/** Renders a chart of the repository. `path` is its Chart.yaml. */
export function renderChart(path: string, request: RenderRequest, reader: ManifestReader): Promise<ChartRead> {
  const checkout = { folder: dirname(path), shown: displayPath(request.cwd, dirname(path)) };
  const origin: ChartOrigin = {
    title: `The chart in ${checkout.shown}`,
    source: sourceIn(checkout, 'Chart.yaml'),
    async load(scratch, programOptions, values) {
      const built = await buildDependencies(checkout.folder, scratch, programOptions);
      if (!built.ok) return err(explainHelmFailure(checkout, built.error, values));
      const { folder, outdated } = built.value;
      const warnings = outdated.map((name) => describeOutdated(name, checkout.shown));
      return ok({ ...checkout, folder, isBuilt: folder !== checkout.folder, warnings });
    },
  };
  return renderFrom(origin, request, reader);
}

/** Fetches and renders the `chart` input. */
export async function renderPublishedChart(
  chart: PublishedChart,
  request: RenderRequest,
  reader: ManifestReader,
): Promise<ChartRead> {
  const origin: ChartOrigin = {
    title: `The chart ${chartAddressOf(chart)}`,
    async load(scratch, programOptions) {
      const fetched = await fetchChart(chart, scratch, programOptions);
      if (!fetched.ok) return err([{ message: fetched.error }]);
      const { folder, name, version } = fetched.value;
      return ok({ folder, shown: `${name}-${version}.tgz`, published: { name, version }, isBuilt: false });
    },
  };
  const read = await renderFrom(origin, request, reader);
  return {
    ...read,
    manifests: read.manifests.map((manifest) => ({ ...manifest, isPublished: true })),
    secretValues: [...(read.secretValues ?? []), ...secretsInAddress(chart)],
  };
}
