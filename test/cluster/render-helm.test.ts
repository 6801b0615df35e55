import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { readOnly } from '../../src/kube/cluster.ts';
import { connect } from '../../src/kube/connection.ts';
import { dial } from '../../src/kube/dial.ts';
import { discover } from '../../src/kube/discovery.ts';
import { cluster } from '../support/cluster.ts';
import { listen } from '../support/loopback.ts';
import { scratch } from '../support/scratch.ts';
import { workspace } from '../support/workspace.ts';
import { configMap, renderFiles, renderIn } from '../unit/render/rendering.ts';

const chart = (name: string, rest = '') => `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n${rest}`;
const app = (template: string) => ({ 'app/Chart.yaml': chart('shop'), 'app/templates/a.yaml': template });

/** A user who may read Secrets in one namespace, with a home and a temporary folder that must stay empty. */
async function setting(upgrade = false) {
  const namespace = await cluster.namespace();
  const user = cluster.user();
  const home = scratch('home');
  await cluster.grant(user, namespace, [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }]);
  const { client } = connect(dial({ kubeconfig: cluster.kubeconfigText(user), cwd: home, env: {} }));
  onTestFinished(() => client.close());
  const reader = readOnly(client, 'test');
  const [discovery, version] = await Promise.all([discover(reader), reader.fetch('/version')]);
  const release = { name: 'shop', namespace, upgrade, cluster: reader, discovery, version: version.object };
  const env = { PATH: process.env.PATH, HOME: home, RUNNER_TEMP: home, HELM_KUBECONTEXT: 'another' };
  const store = (p: string) =>
    cluster.apply({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'db', namespace }, stringData: { p } });
  return { user, home, store, request: { env, release: async () => release } };
}

const STORED = '(lookup "v1" "Secret" .Release.Namespace "db")';

test('a password is random until it is stored, though a kind has no CRD yet, and Helm only reads', async () => {
  const { user, home, store, request } = await setting(true);
  const files = {
    ...app(
      `apiVersion: v1\nkind: Secret\nmetadata: {name: db}\ndata:\n  p: {{ dig "data" "p" (randAlpha 12 | b64enc) ${STORED} }}\n`,
    ),
    'app/crds/crd.yaml':
      'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: parts.render.test}\n',
    'app/templates/part.yaml': `{{/* A note. */}}\napiVersion: render.test/v1\nkind: Part\nmetadata: {name: part}
spec:
  upgrade: {{ .Release.IsUpgrade }}
  served: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" }}
  removed: {{ .Capabilities.APIVersions.Has "extensions/v1beta1" }}`,
  };
  const first = await renderFiles(files, ['.'], request);
  expect(first).toMatchObject({
    hasChart: true,
    places: ['parts.render.test app/crds/crd.yaml:1', 'db app/templates/a.yaml:1', 'part app/templates/part.yaml:2'],
    manifests: [{}, { random: [['data', 'p']] }, { object: { spec: { upgrade: true, served: true, removed: false } } }],
  });
  await store('kept');
  const { manifests } = await renderFiles(files, ['app/Chart.yaml'], request);
  expect(manifests[1].object.data).toEqual({ p: btoa('kept') });
  expect(manifests.filter(({ random }) => random)).toEqual([]);
  expect(new Set((await cluster.audit({ user })).map(({ verb }) => verb))).toEqual(new Set(['get']));
  expect(readdirSync(home)).toEqual([]);
});

test('hooks are kept, tests are dropped, a random name is marked, and a repeated label is read as Helm reads it', async () => {
  const hook = (name: string, events: string) => configMap(name, `  annotations: {helm.sh/hook: "${events}"}\n---\n`);
  const template = `${hook('job-{{ randAlpha 9 | lower }}', 'pre-install')}${hook('test', 'test')}${configMap('a', '  labels: {a: b, a: c}')}`;
  const { manifests } = await renderFiles(app(template), ['app'], (await setting()).request);
  expect(manifests).toMatchObject([
    { object: { metadata: { labels: { a: 'c' } } } },
    { object: { metadata: { annotations: { 'helm.sh/hook': 'pre-install' } } }, random: [['metadata', 'name']] },
  ]);
});

test('later values win, `set` wins over all, and none of it is taken for a flag or a manifest', async () => {
  const files = {
    ...app(configMap('a', 'data: {{ toJson .Values }}')),
    '-a,b.yaml': 'a: 1\nb: 1\nc: 1',
    'later.yaml': Buffer.from('\uFEFFb: 2\r\nc: 2', 'utf16le'),
  };
  const inputs = { values: ['-a,b.yaml', 'later.yaml'], set: ['c=3', '--debug=$(id) x\\,y'] };
  expect(await renderFiles(files, ['.'], { ...(await setting()).request, ...inputs })).toMatchObject({
    errors: [],
    manifests: [{ object: { data: { a: 1, b: 2, c: 3, '--debug': '$(id) x,y' } } }],
  });
});

test('missing dependencies are built from a repository and a folder, outside the checkout', async () => {
  const { home, request } = await setting();
  const published = workspace({ 'db/Chart.yaml': chart('db'), 'db/templates/db.yaml': configMap('db') }).dir;
  await cluster.helm(['package', 'db'], { cwd: published });
  await cluster.helm(['repo', 'index', '.'], { cwd: published });
  await using server = await listen(
    createServer(({ url }, response) => response.end(readFileSync(join(published, url)))),
  );
  const needs = (name: string, repository: string) =>
    `dependencies: [{name: ${name}, version: 1.0.0, repository: "${repository}"}]`;
  const { dir, write } = workspace({
    ...app(configMap('a')),
    'app/Chart.yaml': chart('shop', needs('common', 'file://../common')),
    'common/Chart.yaml': chart('common', needs('db', `http://127.0.0.1:${server.port}`)),
    'library/Chart.yaml': chart('library', 'type: library'),
  });
  const before = readdirSync(dir, { recursive: true });
  const built = await renderIn(dir, ['.'], request);
  expect(built).toMatchObject({ errors: [], names: ['db', 'a'] });
  expect([readdirSync(dir, { recursive: true }), readdirSync(home)]).toEqual([before, []]);

  // Helm writes the time, in seconds, into the archive of a folder.
  await sleep(1000);
  expect((await renderIn(dir, ['.'], request)).chartsDigest).toBe(built.chartsDigest);
  write({ 'common/values.yaml': 'a: b' });
  expect((await renderIn(dir, ['.'], request)).chartsDigest).not.toBe(built.chartsDigest);
});

test('a dependency whose copy has another version than the chart asks for gets a warning', async () => {
  const { request } = await setting();
  const needs = (version) =>
    chart('shop', `dependencies: [{name: db, version: ${version}, repository: "file://../db"}]`);
  const { dir, write } = workspace({
    ...app(configMap('a')),
    'app/Chart.yaml': needs('1.0.0'),
    'db/Chart.yaml': chart('db'),
  });
  await cluster.helm(['dependency', 'build', 'app'], { cwd: dir });
  expect(await renderIn(dir, ['app'], request)).toMatchObject({ errors: [], warnings: [] });
  write({ 'app/Chart.yaml': needs('2.0.0') });
  expect((await renderIn(dir, ['app'], request)).warnings).toEqual([
    expect.stringContaining('another version of `db`'),
  ]);
});

test.each([
  ['{{ if false }}{{ end }}', {}, 'renders no objects'],
  [configMap('a', '  annotations: {helm.sh/hook: "pre-delete,post-rollback"}'), {}, 'renders no objects but hooks'],
  ['\n{{ required "Set a password" .Values.p }}', {}, /a.yaml:2 .*Set a password/],
  ['{{ fail (printf "bad %s" .Values.p) }}', { set: ['p=hunter1'] }, 'bad ***'],
  [`{{ fail (printf "bad %s" (${STORED}.data.p | b64dec)) }}`, {}, 'bad ***'],
  [`{{ mustToDate "2006" (${STORED}.data.p | b64dec) }}`, {}, 'mustToDate'],
  ['p: *{{ .Values.p }}', { values: ['v.yaml'] }, 'unknown anchor'],
  ['p: *hunter5', {}, 'unknown anchor'],
  ['p: !!int hunter5', {}, 'cannot decode'],
  [configMap('a') + configMap('b'), {}, '`---`'],
  ['', { set: ['p=a,hunter1'] }, 'write a comma as'],
  ['', { set: ['hunter1'] }, 'Line 1 of `set`'],
  ['', { values: ['gone.yaml'] }, 'gone.yaml cannot be read'],
  ['', { values: ['broken.yaml'] }, 'broken.yaml:2 '],
  ['', { env: { PATH: '' } }, 'needs `helm`'],
])('%j with %j is a fault beside a good file, and shows no Secret value', async (template, inputs, message) => {
  const { store, request } = await setting();
  await store('hunter2');
  const files = {
    ...app(template),
    'good.yaml': configMap('good'),
    'v.yaml': 'p: hunter3',
    'broken.yaml': 'a: 1\np: *hunter4',
  };
  const { errors } = await renderFiles(files, ['app', 'good.yaml'], { ...request, ...inputs });
  expect(errors.join('\n')).toMatch(message);
  expect(errors.join('\n')).not.toContain('hunter');
});

test('a failure to connect is passed on as it is', async () => {
  const { home, request } = await setting();
  const error = new Error('No cluster.');
  await expect(renderFiles(app(''), ['app'], { ...request, release: () => Promise.reject(error) })).rejects.toBe(error);
  expect(readdirSync(home)).toEqual([]);
});
