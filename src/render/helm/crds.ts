import { join } from 'node:path';
import memoize from 'memoize';
import type { CrdFile } from '../../inventory/render-record.ts';
import { digest } from '../../model/digest.ts';
import { CRD, identityOf, type KubeObject, type Manifest, typeOf } from '../../model/object.ts';
import { yieldToNetwork } from '../../startup/event-loop.ts';
import { readTextOrEmpty } from '../files/file.ts';
import { manifestsOf } from '../files/manifest.ts';
import { ManifestReader, type ManifestsRead } from '../files/reader.ts';
import { Budget, LimitError } from '../limits.ts';
import { readDocuments } from '../yaml/yaml.ts';
import { listChartFiles } from './chart-files.ts';

/* A chart's CRDs can be megabytes, and seldom change. */

/** A file of the chart that has been read already. */
export interface ParsedFile {
  readonly text: string;
  readonly read: ManifestsRead;
}

/** A file in the `crds/` of a chart or a subchart is no template: Helm only copies it. */
export function isInCrdsFolder(name: string): boolean {
  return /^(?:charts\/[^/]+\/)*crds\//.test(name);
}

export function areOnlyCrds(manifests: readonly Manifest[]): boolean {
  return manifests.length > 0 && manifests.every(({ object }) => typeOf(identityOf(object)) === CRD);
}

/** For a text that is known to have no faults. */
function parseObjects(text: string, file: string): KubeObject[] {
  const documents = [...readDocuments(text, { file, budget: new Budget(), repeatedKeys: true })];
  const manifests = documents.flatMap((found) => (found?.ok ? [...manifestsOf(found.value, file, true)] : []));
  return manifests.flatMap((found) => (found.ok ? found.value.object : []));
}

/** The outlines of the CRDs in this text, if the inventory has them. */
export function findOutlines(text: string, file: string, recorded: readonly CrdFile[]): ManifestsRead | undefined {
  if (recorded.length === 0) return undefined;
  const textDigest = digest(text);
  const found = recorded.find((crdFile) => crdFile.digest === textDigest);
  if (!found) return undefined;
  const parseAll = memoize(() => parseObjects(text, file));
  const manifests = found.crds.map((crd, index) => ({
    object: crd.object,
    source: { file, line: 1 },
    unparsed: { digest: crd.digest, parse: () => parseAll()[index] as KubeObject },
  }));
  return { manifests, faults: [] };
}

/**
 * Reads the files in a chart's `crds/` while Helm runs, by their names in the chart. A file with a fault is left out,
 * and is then read like any other output.
 */
export async function readCrds(
  chart: string,
  recorded: readonly CrdFile[],
  signal: AbortSignal,
): Promise<Map<string, ParsedFile>> {
  const names = listChartFiles(chart, (name) => /^crds(?:\/|$)/.test(name));
  const reader = new ManifestReader(signal);
  const parsed = new Map<string, ParsedFile>();
  try {
    for (const name of names.filter((each) => /\.(?:ya?ml|json)$/i.test(each))) {
      // Helm waits for the gateway, and the gateway for the cluster.
      await yieldToNetwork();
      const text = readTextOrEmpty(join(chart, name));
      const read = findOutlines(text, name, recorded) ?? (await reader.text(text, name, 'helm'));
      if (read.faults.length === 0) parsed.set(name, { text, read });
    }
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
  }
  return parsed;
}
