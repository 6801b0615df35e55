import { hash, X509Certificate } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { compareSync } from 'bcryptjs';
import { expect, test, vi } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere } from '../support/interference.ts';
import { pathsOf } from '../support/set.ts';
import { chartSet, document } from './render-charts.ts';

const PASSWORDS = `{{- $password := randAlphaNum 24 }}
${document(
  'Secret',
  'db',
  `stringData:
  password: {{ $password }}
  url: postgres://{{ .Values.user | default "app" }}:{{ $password }}@{{ .Values.host | default "db" }}/shop
  auth: {{ htpasswd "admin" $password }}
  docker: '{"auth":"{{ printf "%s:%s" (.Values.user | default "app") $password | b64enc }}"}'
  app.ini: |
    level = {{ .Values.host | default "info" }}
    cookie = {{ randBytes 32 }}
    id = {{ uuidv4 }}
data:
  bytes: {{ randBytes 32 }}`,
)}${document('ConfigMap', 'copies', `data: {digest: "{{ sha256sum $password }}", dsn: "{{ .Values.host }}:{{ $password }}"}`)}`;

const HOOK = `apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ randAlphaNum 6 | lower }}
  annotations: {helm.sh/hook: post-upgrade}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}`;

const STAMPED = document(
  'ConfigMap',
  'stamped',
  `  annotations: {checksum/salt: "{{ randAlphaNum 8 | sha256sum }}"}
data:
  port: "{{ randInt 10000 900000000 }}"
  file: |
    # made {{ now }}, on {{ now | date "2006-01-02" }}
    level = {{ .Values.level | default "info" }}`,
);

const certificates = (days = 365) => `{{- $ca := genCA "shop-ca" ${days} }}
{{- $cert := genSignedCert "web" nil (list (.Values.dns | default "web.shop.svc")) ${days} $ca }}
${document('Secret', 'tls', 'data: {tls.crt: {{ b64enc $cert.Cert }}, tls.key: {{ b64enc $cert.Key }}}')}
${document('ConfigMap', 'trust', 'data:\n  caBundle: {{ b64enc $ca.Cert }}\n  file: |\n    ca: |{{ nindent 6 $ca.Cert }}')}`;

async function writesOf(set, act) {
  const writes = () => cluster.audit({ namespace: set.namespace, write: true });
  const before = (await writes()).length;
  await act();
  return [...new Set((await writes()).slice(before).map(({ name }) => name))];
}

test('a merge with no change writes only the inventory, and a change of values keeps what was generated', async () => {
  const set = await chartSet({ db: PASSWORDS, tls: certificates(), stamped: STAMPED, hook: HOOK });
  await set.deploy();
  const db = await set.secret('db');
  const tls = await set.secret('tls');
  const stamped = await set.config('stamped');
  for (const _ of [1, 2]) {
    const written = await writesOf(set, async () => {
      const { objects, changes } = await set.deploy();
      expect(changes).toEqual({});
      expect(new Set(Object.values(objects).map(({ checked }) => checked))).toEqual(new Set(['inventory']));
    });
    expect(written).toEqual(['fieldwise.shop']);
  }

  set.files.remove('chart/templates/hook.yaml');
  const { changes, objects, text } = await set.deploy(undefined, { set: ['host=db2', 'user=shop'] });
  expect(changes).toEqual({ 'Secret/db': 'update', 'ConfigMap/copies': 'update', 'ConfigMap/stamped': 'update' });
  expect(pathsOf(objects['ConfigMap/copies'])).toEqual(['change .data.dsn']);
  expect(text).not.toContain(db.password);
  expect(await set.secret('db')).toEqual({
    ...db,
    url: `postgres://shop:${db.password}@db2/shop`,
    docker: `{"auth":"${btoa(`shop:${db.password}`)}"}`,
    'app.ini': db['app.ini'].replace('level = info', 'level = db2'),
  });
  expect(await set.config('copies')).toEqual({ digest: hash('sha256', db.password), dsn: `db2:${db.password}` });
  expect(await set.secret('tls')).toEqual(tls);
  expect((await set.config('stamped')).file).not.toBe(stamped.file);
});

test('drift finds a hand edit of the stable lines and nothing else, also under an older inventory', async () => {
  const set = await chartSet({ db: PASSWORDS, stamped: STAMPED });
  await set.deploy();
  const { charts, ...older } = await set.inventory();
  expect(charts).toEqual(expect.any(String));
  await cluster.patch(set.inventoryRef, { data: { inventory: gzipSync(JSON.stringify(older)).toString('base64') } });
  expect((await set.drift()).changes).toEqual({});
  expect((await set.deploy()).changes).toEqual({ 'ConfigMap/stamped': 'update' });

  const { file } = await set.config('stamped');
  await set.edit(set.ref('ConfigMap', 'stamped'), { data: { file: file.replace('info', 'warn') } });
  const drifted = await set.drift();
  expect(drifted.changes).toEqual({ 'ConfigMap/stamped': 'update' });
  expect(pathsOf(drifted.objects['ConfigMap/stamped'])).toEqual(['change .data.file']);
});

test('a release that Helm installed keeps its password and its certificate', async () => {
  const set = await chartSet({ db: PASSWORDS, tls: certificates() });
  await cluster.helm(['install', 'shop', 'chart', `--namespace=${set.namespace}`], { cwd: set.files.dir });
  const before = await Promise.all([set.secret('db'), set.secret('tls'), set.config('trust')]);
  await set.deploy();
  expect(await Promise.all([set.secret('db'), set.secret('tls'), set.config('trust')])).toEqual(before);
});

test('a password that was set by hand stays, and its copies and its hash follow it', async () => {
  const set = await chartSet({ db: PASSWORDS });
  await set.deploy();
  await set.edit(set.ref('Secret', 'db'), { data: { password: btoa('set-by-hand') } });
  await set.deploy();
  const { password, url, auth } = await set.secret('db');
  expect([password, url]).toEqual(['set-by-hand', 'postgres://app:set-by-hand@db/shop']);
  expect(compareSync(password, auth.slice('admin:'.length))).toBe(true);
});

test('a salted hash follows its value, and a checksum follows a Secret that is generated anew', async () => {
  const set = await chartSet({
    a: document('Secret', 'a', 'stringData: {hash: "{{ bcrypt .Values.p }}", token: "{{ randAlphaNum 24 }}"}'),
    b: document('ConfigMap', 'b', 'data: {checksum: "{{ include "shop/templates/a.yaml" . | sha256sum }}"}'),
  });
  await set.deploy(undefined, { set: 'p=first-password' });
  const { token } = await set.secret('a');
  await set.deploy(undefined, { set: 'p=second-password' });
  const second = await set.secret('a');
  expect([second.token, compareSync('second-password', second.hash)]).toEqual([token, true]);
  await cluster.remove(set.here(set.ref('Secret', 'a')));
  const { changes } = await set.plan(undefined, { set: 'p=second-password' });
  expect(changes).toEqual({ 'Secret/a': 'create', 'ConfigMap/b': 'update' });
});

test('certificates are renewed together when their names change, when they do not match, and when they are old', async () => {
  const set = await chartSet({ tls: certificates(3) });
  const renewal = async (inputs, why: string) => {
    const { objects, changes } = await set.deploy(undefined, inputs);
    expect(changes).toEqual({ 'Secret/tls': 'update', 'ConfigMap/trust': 'update' });
    expect(objects['Secret/tls'].notes.join()).toContain(why);
    const ca = new X509Certificate(atob((await set.config('trust')).caBundle));
    expect(new X509Certificate((await set.secret('tls'))['tls.crt']).verify(ca.publicKey)).toBe(true);
  };
  await set.deploy();
  const earlier = await set.config('trust');
  const renamed = { set: 'dns=other.shop.svc' };
  await renewal(renamed, 'other names');
  await set.edit(set.ref('ConfigMap', 'trust'), { data: earlier });
  await renewal(renamed, 'do not belong together');

  // A certificate for no days is old at once.
  set.write({ tls: certificates(0) });
  await cluster.remove(set.here(set.ref('Secret', 'tls')));
  await set.deploy(undefined, renamed);
  const { validToDate } = new X509Certificate((await set.secret('tls'))['tls.crt']);
  await vi.waitUntil(() => Date.now() > validToDate.getTime() + 2000, { timeout: 10_000 });
  expect((await set.drift(undefined, renamed)).changes).toEqual({});
  await renewal(renamed, 'a third');
});

test('a random name, and references to it, stay until the values change', async () => {
  const set = await chartSet({
    a: `{{- $name := printf "conf-%s" (randAlphaNum 8 | lower) }}
${document('ConfigMap', '{{ $name }}', 'data: {a: "{{ .Values.a }}"}')}${document('ConfigMap', 'user', 'data: {uses: {{ $name }}}')}`,
  });
  await set.deploy();
  const { uses } = await set.config('user');
  expect((await set.deploy()).changes).toEqual({});
  await cluster.remove(set.here(set.ref('ConfigMap', 'user')));
  expect((await set.deploy()).changes).toEqual({ 'ConfigMap/user': 'create' });
  expect(await set.config('user')).toEqual({ uses });
  expect((await set.deploy(undefined, { set: 'a=1' })).changes[`ConfigMap/${uses}`]).toBe('delete');
  expect(await set.config((await set.config('user')).uses)).toEqual({ a: '1' });
});

test('ignore-fields wins over a renewal', async () => {
  const set = await chartSet({
    a: document('ConfigMap', 'a', 'data: {nonce: "{{ randAlphaNum 9 }}", v: "{{ .Values.v }}"}'),
  });
  const ignoring = { 'ignore-fields': 'ConfigMap/a .data.nonce' };
  await set.deploy(undefined, ignoring);
  const { nonce } = await set.config('a');
  await set.deploy(undefined, { ...ignoring, set: 'v=2' });
  expect(await set.config('a')).toEqual({ nonce, v: '2' });
});

test('a read that fails is an error, and rotates nothing', async () => {
  const set = await chartSet({ db: document('Secret', 'db', 'stringData: {password: "{{ randAlphaNum 24 }}"}') });
  await set.deploy();
  const before = await set.secret('db');
  let failures = 1;
  const isWholeRead = ({ method, path, headers }) =>
    method === 'GET' && path.endsWith('/secrets/db') && !headers.accept.includes('Partial');
  await using proxy = await interfere((request) => (isWholeRead(request) && failures-- > 0 ? { status: 403 } : 'pass'));
  // An unchanged chart would not be rendered.
  const { failed, objects } = await set.apply(undefined, { ...proxy.inputs, set: 'replicas=2' });
  expect([failed, objects['Secret/db'].error]).toEqual([true, expect.stringContaining('cannot be read to keep it')]);
  expect(await set.secret('db')).toEqual(before);
});

test('the preview role leaves a Secret that it cannot read unchecked, and shows the real edit of a copy', async () => {
  const other = await cluster.namespace();
  const set = await chartSet({
    a: `{{- $token := randAlphaNum 24 }}
${document('Secret', 'far', `  namespace: ${other}\nstringData: {token: {{ $token }}}`)}
${document('ConfigMap', 'copy', 'data: {url: "https://db/{{ $token }}", v: "{{ .Values.v }}"}')}`,
  });
  await set.deploy();
  const user = cluster.user();
  await cluster.grant(user, set.namespace, [
    { apiGroups: ['fieldwise'], resources: ['previews'], verbs: ['use'] },
    { apiGroups: [''], resources: ['secrets', 'configmaps'], verbs: ['get', 'create', 'patch'] },
  ]);
  const { failed, objects } = await set.plan(undefined, { kubeconfig: cluster.kubeconfigText(user), set: 'v=2' });
  expect([failed, objects['Secret/far'].checked]).toEqual([false, 'none']);
  expect(pathsOf(objects['ConfigMap/copy'])).toEqual(['change .data.v']);
});

test.each([
  [
    'the local zone',
    ['05', '04', '15:04', '2006-01-02T15:04:05Z07:00', 'Mon Jan 2 15:04:05 MST 2006', '20060102150405'].map(
      (format) => `now | date "${format}"`,
    ),
  ],
  ['UTC', ['now | unixEpoch', 'dateInZone "15:04:05" (now) "UTC"']],
])('a time in %s is no change, and an edit beside it is one', async (_, times) => {
  const lines = times.map((time, index) => `  t${index}: 'level {{ .Values.level }} at {{ ${time} }}'`);
  const set = await chartSet({ a: document('ConfigMap', 'a', `data:\n${lines.join('\n')}`) }, { set: 'level=1' });
  await set.deploy();
  const deployed = Math.floor(Date.now() / 1000);
  await vi.waitUntil(() => Date.now() / 1000 > deployed + 1, { timeout: 10_000 });
  expect((await set.plan()).changes).toEqual({});
  const { report } = await set.plan(undefined, { set: 'level=2' });
  expect(report.objects[0].fields.map(({ stable }) => stable)).toEqual(times.map(() => 'level 2 at <random>'));
});

test('a random checksum follows a Service that the chart looks up', async () => {
  const port = '{{ range (lookup "v1" "Service" .Release.Namespace "db").spec.ports }}{{ .port }}{{ end }}';
  const set = await chartSet({
    all: document('ConfigMap', 'stamped', `data: {sum: '{{ print (randAlphaNum 20) | sha256sum }}', port: '${port}'}`),
  });
  await set.kubectl(['create', 'service', 'clusterip', 'db', '--tcp=5432']);
  await set.deploy();
  const before = await set.config('stamped');
  await set.kubectl([
    'patch',
    'service',
    'db',
    '--type=json',
    '-p=[{op: replace, path: /spec/ports/0/port, value: 5433}]',
  ]);
  await set.deploy();
  const after = await set.config('stamped');
  expect(after.port).toBe('5433');
  expect(after.sum).not.toBe(before.sum);
});

test.each(['now.Format "2006-01-02T15:04:05"', 'now.Unix'])('the time from %s keeps its live value', async (time) => {
  const set = await chartSet({ stamped: document('ConfigMap', 'stamped', `data: {at: 'made {{ ${time} }}'}`) });
  await set.deploy();
  const before = await set.config('stamped');
  await sleep(1000);
  expect((await set.drift()).objects['ConfigMap/stamped'].action).toBe('unchanged');
  await set.deploy();
  expect(await set.config('stamped')).toEqual(before);
});
