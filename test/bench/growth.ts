import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import pMap from 'p-map';
import { ageKey } from '../support/sops.ts';
import { workspace } from '../support/workspace.ts';
import { FROM_CONFIG } from './chart-jobs.ts';
import { type Bench, timePlan } from './job.ts';
import { deployedSite } from './plain-jobs.ts';
import type { Site } from './site.ts';
import { type Sample, SET } from './stopwatch.ts';
import { count, seconds, times } from './table.ts';
import { appOf, CHANGED, filesOf, OBJECTS_PER_APP } from './workload.ts';

export interface GrowthRow {
  readonly name: string;
  readonly work: string;
  readonly sizes: readonly [number, number];
  /** Sets up what it needs, times one command, and checks that the command did its job. */
  run(bench: Bench, size: number): Promise<Sample>;
}

const range = (length: number) => Array.from({ length }, (_, index) => index);

/** By size. The rows that only read share these, since a large one takes long to deploy. */
const sites = new Map<number, Site>();

async function sharedSite(bench: Bench, size: number): Promise<Site> {
  if (!sites.has(size)) sites.set(size, await deployedSite(bench, size));
  return sites.get(size);
}

async function drift(bench: Bench, size: number) {
  const run = await bench.near.action('schedule', await sharedSite(bench, size), { command: 'drift' });
  assert.equal(run.outputs['has-changes'], 'false');
  assert.ok(run.dryRuns >= size, `${run.dryRuns} dry runs cannot have checked ${size} objects.`);
  return run;
}

async function status(bench: Bench, size: number) {
  // No controller runs, so the Deployments are not healthy.
  const run = await bench.near.cli(['status', '--name', SET], await sharedSite(bench, size));
  assert.match(run.stdout, /app-0: no controller has seen it/);
  return run;
}

/** A line for each Deployment. */
async function images(bench: Bench, size: number) {
  const lines = range(size / OBJECTS_PER_APP).map((index) => `bench/app-${index}:${index < CHANGED ? 1 : 0}`);
  return timePlan(bench.near, await sharedSite(bench, size), CHANGED, { images: lines });
}

/** A placeholder in each object's labels, and one that needs a schema in each Deployment. */
async function vars(bench: Bench, size: number) {
  const { namespace } = await sharedSite(bench, size);
  const apps = range(size / OBJECTS_PER_APP).map((index) =>
    JSON.stringify(appOf(index, namespace, 1))
      .replaceAll('part-of":"bench"', `part-of":"\${PROJECT}"`)
      .replace('"replicas":2', `"replicas":"\${REPLICAS}"`),
  );
  const { dir } = workspace(filesOf(apps.map((app) => JSON.parse(app))));
  return timePlan(bench.near, { dir, namespace }, CHANGED, { vars: ['PROJECT=bench', 'REPLICAS=2'] });
}

async function destroy(bench: Bench, size: number) {
  const site = await sharedSite(bench, size);
  sites.delete(size);
  const run = await bench.near.action('workflow_dispatch', site, { command: 'destroy' });
  assert.equal(Number(run.outputs.deleted), size);
  return run;
}

function secretOf(index: number, bytes: number) {
  const stringData = { key: randomBytes(bytes / 2).toString('hex') };
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name: `secret-${index}` }, stringData };
}

async function sops({ cluster, near }: Bench, size: number) {
  const { encrypt, env } = await ageKey();
  const encrypted = (index: number) => encrypt('secret.yaml', secretOf(index, 40), '--encrypted-regex=^stringData$');
  const texts = await pMap(range(size), encrypted, { concurrency: 4 });
  const { dir } = workspace(Object.fromEntries(texts.map((text, index) => [`k8s/${index}.yaml`, text])));
  const run = await near.action('pull_request', { dir, namespace: await cluster.namespace('bench'), env });
  assert.equal(Number(run.outputs.created), size);
  return run;
}

async function rotation({ cluster, near }: Bench, size: number) {
  const secrets = () => Object.fromEntries(range(size).map((index) => [`k8s/${index}.yaml`, secretOf(index, 3000)]));
  const { dir, write } = workspace(secrets());
  const checkout = { dir, namespace: await cluster.namespace('bench') };
  await near.action('push', checkout);
  write(secrets());
  const run = await near.action('push', checkout);
  assert.equal(Number(run.outputs.updated), size);
  return run;
}

/** Each set is one app, in a namespace of its own. */
async function sets({ cluster, near }: Bench, size: number) {
  const names = await pMap(range(size), () => cluster.namespace('app'));
  const apps = (revision: number) =>
    Object.fromEntries(names.map((name, index) => [`${name}.yaml`, appOf(index, name, revision)]));
  const entries = Object.fromEntries(names.map((name) => [name, { namespace: name, path: `${name}.yaml` }]));
  const { dir, write } = workspace({ ...apps(0), 'fieldwise.yaml': { name: `${SET}-${size}`, sets: entries } });
  const checkout = { dir, namespace: names[0] };
  await near.action('push', checkout, FROM_CONFIG);
  write(apps(1));
  return timePlan(near, checkout, CHANGED, FROM_CONFIG);
}

/** The sets share a namespace, and each drops one of its two apps. */
async function pruningSets({ cluster, near }: Bench, size: number) {
  const namespace = await cluster.namespace('apps');
  const files = (appsOf: (index: number) => number[]) =>
    Object.fromEntries(
      range(size).map((index) => [`${index}.yaml`, appsOf(index).flatMap((app) => appOf(app, namespace, 0))]),
    );
  const entries = Object.fromEntries(
    range(size).map((index) => [`set-${index}`, { namespace, path: `${index}.yaml` }]),
  );
  const config = { name: `${SET}-prune-${size}`, sets: entries };
  const { dir, write } = workspace({ ...files((index) => [index, size + index]), 'fieldwise.yaml': config });
  const checkout = { dir, namespace };
  await near.action('push', checkout, FROM_CONFIG);
  write(files((index) => [index]));
  const run = await near.action('pull_request', checkout, FROM_CONFIG);
  assert.equal(Number(run.outputs.deleted), size * OBJECTS_PER_APP, 'the number of objects to delete');
  return run;
}

/** kubectl applied every entry. The manifest drops half of them, and changes the rest. */
function adoption(objectWith: (entries: [string, string][]) => object): GrowthRow['run'] {
  return async ({ cluster, near }, size) => {
    const entries = (length: number, value: string) => range(length).map((index) => [`K${index}`, value]);
    const { dir } = workspace({
      'old.yaml': objectWith(entries(size, 'a')),
      'k8s/new.yaml': objectWith(entries(size / 2, 'b')),
    });
    const checkout = { dir, namespace: await cluster.namespace('bench') };
    await near.script('kubectl apply -f old.yaml', checkout);
    const run = await near.action('push', checkout);
    assert.equal(run.plan.objects[0].fields.length, size, 'the number of changed fields');
    return run;
  };
}

function configMapWith(entries: [string, string][]) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'app' }, data: Object.fromEntries(entries) };
}

/** A script of SQL in a ConfigMap, of which eight lines change. */
async function embeddedFile({ cluster, near }: Bench, size: number) {
  function files(revision: number) {
    const priceOf = (row: number) => (row % (size / 8) === 0 ? revision : row);
    const rows = range(size).map((row) => `INSERT INTO items VALUES (${row}, 'item number ${row}', ${priceOf(row)});`);
    return { 'k8s/seed.yaml': configMapWith([['seed.sql', rows.join('\n')]]) };
  }
  const { dir, write } = workspace(files(0));
  const checkout = { dir, namespace: await cluster.namespace('bench') };
  await near.action('push', checkout);
  write(files(1));
  return timePlan(near, checkout, 1);
}

function deploymentWith(entries: [string, string][]) {
  const deployment = appOf(0, undefined, 0).at(-1);
  deployment.spec.template.spec.containers[0].env = entries.map(([name, value]) => ({ name, value }));
  return deployment;
}

export const GROWTH_ROWS: readonly GrowthRow[] = [
  { name: 'keys', work: 'Adopt a ConfigMap from kubectl, by keys', sizes: [3000, 9000], run: adoption(configMapWith) },
  { name: 'items', work: 'Adopt a Deployment, by `env` items', sizes: [1000, 3000], run: adoption(deploymentWith) },
  { name: 'file', work: 'Plan edits of a file in a ConfigMap, by lines', sizes: [3000, 15000], run: embeddedFile },
  { name: 'sops', work: 'Plan with SOPS, by files', sizes: [20, 100], run: sops },
  { name: 'sets', work: 'Plan, by sets', sizes: [40, 200], run: sets },
  { name: 'prune', work: 'Plan deletions in one namespace, by sets', sizes: [40, 200], run: pruningSets },
  { name: 'images', work: 'Plan with `images`, by objects', sizes: [1000, 5000], run: images },
  { name: 'vars', work: 'Plan with `vars`, by objects', sizes: [1000, 5000], run: vars },
  { name: 'drift', work: '`drift`, by objects', sizes: [1000, 5000], run: drift },
  { name: 'status', work: '`status`, by objects', sizes: [1000, 5000], run: status },
  { name: 'destroy', work: '`destroy`, by objects', sizes: [1000, 5000], run: destroy },
  { name: 'rotation', work: 'Rotate Secrets of 3 KB', sizes: [400, 2000], run: rotation },
];

export async function measureGrowth(bench: Bench, row: GrowthRow) {
  const [small, large] = await pMap(row.sizes, (size) => row.run(bench, size), { concurrency: 1 });
  const line = {
    Work: row.work,
    Size: row.sizes.map(count).join(' to '),
    'CPU time': `${seconds(small.cpuMilliseconds)} to ${seconds(large.cpuMilliseconds)}`,
    'Peak memory': `${count(small.megabytes)} to ${count(large.megabytes)} MB`,
    'Size grows': times(row.sizes[1] / row.sizes[0]),
    'CPU grows': times(large.cpuMilliseconds / small.cpuMilliseconds),
  };
  console.error(Object.values(line).join('; '));
  return line;
}
