import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { INVENTORY_TYPE } from '../../inventory/store.ts';
import { digest } from '../../model/digest.ts';
import { get, textAt } from '../../model/json.ts';
import type { KubeObject, Manifest } from '../../model/object.ts';
import { readYamlOrNull } from '../files/file.ts';
import { listChartFiles } from './chart-files.ts';
import { findLocalDependencies } from './dependencies.ts';

/** What Helm renders from. A template reaches any other file only through `.Files`. */
const RENDERED = /^(?:(?:templates|crds|charts)(?:\/|$)|(?:Chart|requirements|values)\.yaml$)/;
/** A build of dependencies writes the time into these. */
const LOCKS = /^(?:Chart|requirements)\.lock$/;

/**
 * A digest of a chart's files, with those of its dependencies. An archive that was just built from a `file://`
 * dependency differs each time, so with `isBuilt` that dependency's folder counts in its place.
 */
export function digestChart(chart: string, { isBuilt, readsFiles }: { isBuilt: boolean; readsFiles: boolean }): string {
  const local = isBuilt ? findLocalDependencies(chart) : [];
  const packed = new Set(
    local
      .map((folder) => readYamlOrNull(join(folder, 'Chart.yaml')))
      .map((metadata) => `charts/${textAt(metadata, 'name')}-${textAt(metadata, 'version')}.tgz`),
  );
  const isWanted = (name: string): boolean =>
    !packed.has(name) && !LOCKS.test(name) && (readsFiles || RENDERED.test(name));
  const hash = createHash('sha256');
  for (const folder of [chart, ...local]) {
    for (const name of listChartFiles(folder, isWanted)) {
      const bytes = readFileSync(join(folder, name));
      hash.update(`${name}\0${bytes.length}\0`).update(bytes);
    }
  }
  return hash.digest('hex');
}

function contentOf({ kind, data, spec, status }: KubeObject): unknown {
  return kind === 'Service' ? [spec, get(status, 'loadBalancer')] : data;
}

/**
 * A digest of the Secrets, ConfigMaps and Services that a chart looked up and does not render itself, since it takes
 * values from them too. Other kinds change too often. So do inventories, which a list of Secrets finds.
 */
export function digestLookups(lookedUp: readonly KubeObject[], manifests: readonly Manifest[]): string {
  const own = new Set(manifests.map(({ object }) => `${object.kind}/${object.metadata.name}`));
  const inputs = lookedUp
    .filter(({ apiVersion, kind }) => apiVersion === 'v1' && ['Secret', 'ConfigMap', 'Service'].includes(kind))
    .filter(({ kind, metadata, type }) => !own.has(`${kind}/${metadata.name}`) && type !== INVENTORY_TYPE)
    .map((object) => JSON.stringify([object.metadata.namespace, object.metadata.name, contentOf(object)]));
  return digest([...new Set(inputs)].sort().join());
}
