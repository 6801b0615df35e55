// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are the file's own placeholders
import { expect, test } from 'vitest';
import { readRequest } from '../../../src/cli/request.ts';
import { loadSettings } from '../../../src/config/load.ts';
import { sourceInputsOf } from '../../../src/inventory/source-inputs.ts';
import { workspace } from '../../support/workspace.ts';

const PLATFORM = `name: platform
defaults: { timeout: 10m, create-namespace: true }
environments:
  staging:
    context: staging
    vars: { DOMAIN: staging.example.com }
    sets: { cert-manager: { chart-version: 1.20 } }
  production:
    context: production
    require-review: true
    vars: { DOMAIN: example.com }
    sets: { cert-manager: { enabled: false } }
sets:
  cert-manager:
    namespace: cert-manager
    chart: oci://example.com/charts/cert-manager
    chart-version: v1.19.1
    values: [addons/cert-manager.yaml]
  shop:
    namespace: shop
    path: apps/shop/\${ENVIRONMENT}
    needs: [cert-manager]
`;

function load(file, inputs = {}, { at = 'fieldwise.yaml', ...request } = {}) {
  const destroy = inputs.command === 'destroy';
  return loadSettings({
    cwd: workspace({ [at]: file }).dir,
    command: destroy ? 'apply' : (inputs.command ?? 'plan'),
    destroy,
    merge: false,
    textOf: (name) => inputs[name],
    label: String,
    ...request,
  });
}

async function settings(...args) {
  const loaded = await load(...args);
  expect(loaded.error).toBeUndefined();
  return loaded.value;
}

async function faults(...args) {
  const { error } = await load(...args);
  return error?.faults.map(({ source, message }) => (source ? `${source.line}: ${message}` : message));
}

/** A file whose one set has these lines, from line 5 on. */
const shop = (...lines) => `name: f\nsets:\n  shop:\n    chart: a/b\n${lines.map((line) => `    ${line}\n`).join('')}`;
const onlySet = async (...args) => (await settings(...args)).sets[0];
const namesOf = (sets) => sets.map(({ name }) => name);

test('an environment of a file becomes a run', async () => {
  expect(await settings(PLATFORM, { environment: 'staging' })).toMatchObject({
    context: 'staging',
    requireReview: false,
    config: { file: 'fieldwise.yaml', name: 'platform', environment: 'staging', isLimited: false, others: [] },
    sets: [
      { name: 'cert-manager', chart: { version: '1.20' }, timeout: 600_000, createNamespace: true, prune: true },
      {
        name: 'shop',
        namespace: 'shop',
        path: ['apps/shop/staging'],
        vars: [{ name: 'DOMAIN', value: 'staging.example.com' }],
        needs: ['cert-manager'],
        source: { file: 'fieldwise.yaml', line: 19 },
        isCommitted: true,
        forceConflicts: true,
      },
    ],
  });
});

test('a disabled set is left out, and so is the need for it', async () => {
  const run = await settings(PLATFORM, { environment: 'production' });
  expect(run).toMatchObject({ requireReview: true, sets: [{ name: 'shop', needs: [] }] });
  expect((await settings(shop('enabled: false'))).sets).toEqual([]);
  expect((await settings('name: f\nsets: {}')).sets).toEqual([]);
});

test.each([
  [{ sets: '*' }, ['cert-manager', 'shop'], [], false],
  [{ sets: 'shop' }, ['shop'], ['cert-manager'], true],
  [{ sets: 'shop, cert-manager\nshop' }, ['cert-manager', 'shop'], [], true],
  [{ only: 'Job/*' }, ['cert-manager', 'shop'], [], true],
])('%j selects its sets', async (inputs, selected, others, isLimited) => {
  const { sets, config } = await settings(PLATFORM, { environment: 'staging', ...inputs });
  expect([namesOf(sets), namesOf(config.others), config.isLimited]).toEqual([selected, others, isLimited]);
});

test('a destroy needs the file and its sets by name, and marks only those', async () => {
  const inputs = { command: 'destroy', environment: 'staging' };
  expect(await faults(PLATFORM, { ...inputs, sets: '*' })).toEqual([
    expect.stringMatching(/Add config fieldwise.yaml/),
  ]);
  expect(await faults(PLATFORM, { ...inputs, config: 'fieldwise.yaml' })).toEqual([
    expect.stringMatching(/^sets is req/),
  ]);
  const { sets, config } = await settings(PLATFORM, {
    ...inputs,
    config: 'fieldwise.yaml',
    sets: 'shop',
    prune: 'false',
  });
  expect(sets).toMatchObject([{ name: 'shop', destroy: 'asked', prune: true }]);
  expect(config.others).toMatchObject([{ name: 'cert-manager', destroy: undefined }]);
});

test("a default that the runner passes does not win over the file, but a flag's does", async () => {
  const file = shop('wait: false', 'timeout: 1m', 'namespace: own');
  const inputs = { wait: 'true', timeout: '7m', namespace: 'all' };
  expect(await settings(file, inputs, { passesDefaults: true })).toMatchObject({
    config: { namespace: 'all' },
    sets: [{ wait: false, timeout: 420_000, namespace: 'all' }],
  });
  expect((await onlySet(file, inputs)).wait).toBe(true);
});

test("the step's images replace only those of the same repository, and no layer drops a mask", async () => {
  const file = `${shop('images: [nginx:1, "app=acme/app:1"]', 'mask: ConfigMap/b .data')}defaults: {mask: [ConfigMap/a .data]}`;
  const { sets, config } = await settings(file, { images: 'docker.io/library/nginx:2', mask: 'ConfigMap/c .data' });
  expect(sets[0].images).toEqual(['app=acme/app:1', 'docker.io/library/nginx:2']);
  expect(config.stepImages).toEqual(['docker.io/library/nginx:2']);
  expect(sets[0].mask.map(({ object }) => object.text)).toEqual(['ConfigMap/a', 'ConfigMap/b', 'ConfigMap/c']);
});

const variables = (pairs) => Object.entries(pairs).map(([name, value]) => ({ name, value }));

test.each([
  [
    'vars: {A: 010, B: no, C: null, D: , E: 1.10}',
    { vars: variables({ A: '010', B: 'no', C: 'null', D: '', E: '1.10' }) },
  ],
  ['vars: {A: "  indented", B: " "}', { vars: variables({ A: '  indented', B: ' ' }) }],
  ['vars: [A=1, "B=x # y"]', { vars: variables({ A: '1', B: 'x # y' }) }],
  ['vars: "A=1 # one\\n\\nB=2"', { vars: variables({ A: '1', B: '2' }) }],
  ['vars: {HOST: "shop.${DOMAIN}", DOMAIN: a.b}', { vars: variables({ HOST: 'shop.a.b', DOMAIN: 'a.b' }) }],
  ['vars: {A: "$${HOME}"}', { vars: variables({ A: '${HOME}' }) }],
  ['set: {a.b: 1.10, hosts: "x,y", json: "{}"}', { set: ['a.b=1.10', 'hosts=x\\,y', 'json=\\{}'] }],
  ['set-string: ["a={x,y}"]', { setString: ['a={x,y}'] }],
  ['namespace: ${NAMESPACE:=shop}', { namespace: 'shop' }],
  ['force-conflicts: false', { forceConflicts: false }],
  ['values:', { values: [] }],
])('%s', async (line, expected) => {
  expect(await onlySet(shop(line))).toMatchObject(expected);
});

test('wrapped base64 in a block of pairs is refused', async () => {
  const block = `vars: "A=${'Zm9v'.repeat(19)}\\nZm9vYg=="`;
  expect(await faults(shop(block))).toEqual([expect.stringContaining('`vars` has base64 that is wrapped')]);
});

test('the render is left to fill the values of set, and has the secrets', async () => {
  const file = `${shop('set: {"${KEY}.a": "${ENVIRONMENT}-${TAG}", b: "${PASSWORD}"}')}environments: {test: }`;
  const set = await onlySet(file, { environment: 'test', vars: 'KEY=k\nTAG=1,2', secrets: 'PASSWORD=hunter2' });
  expect(set.set).toEqual(['k.a=test-${TAG}', 'b=${PASSWORD}']);
  expect(namesOf(set.vars)).toEqual(['KEY', 'TAG']);
});

test('a variable that a deploy passes is not needed to suspend or destroy, nor in another environment', async () => {
  const file = shop('images: ["web:${TAG}"]');
  expect(await faults(file)).toEqual([expect.stringMatching(/^5: `\$\{TAG\}` is not in `vars`/)]);
  expect(await faults(file, { command: 'suspend', reason: 'outage' })).toBeUndefined();
  expect(await faults(file, { command: 'destroy', config: 'fieldwise.yaml', sets: '*' })).toBeUndefined();
  expect(await faults(shop('namespace: ${NS}'), { command: 'status' })).toHaveLength(1);
  const twoEnvironments = `${shop()}environments: {a: , b: {images: "web:\${TAG}"}}`;
  expect(await faults(twoEnvironments, { environment: 'a' })).toBeUndefined();
});

test('a set that moves into a file in a folder keeps its recorded sources', async () => {
  const file = `name: f
sets:
  shop:
    path: [../k8s/, "apps/*.yaml", "!apps/x.yaml", "!**/values.yaml"]
    chart: ./shop.tgz
    values: v.yaml
    set: {host: "\${HOST}"}
    vars: {HOST: a}`;
  const moved = await onlySet(file, { config: './deploy/sets.yaml' }, { at: 'deploy/sets.yaml' });
  const own = await onlySet('', {
    name: 'shop',
    path: 'k8s/\ndeploy/apps/*.yaml\n!deploy/apps/x.yaml\n!**/values.yaml',
    chart: 'deploy/shop.tgz',
    values: 'deploy/v.yaml',
    set: 'host=${HOST}',
    vars: 'HOST=a',
  });
  expect(sourceInputsOf(moved)).toEqual(sourceInputsOf(own));
});

test("the file's folder is never read as a glob", async () => {
  const set = await onlySet(shop('path: [k8s, "*.json"]'), { config: '[eu]/f.yaml' }, { at: '[eu]/f.yaml' });
  expect(set.path).toEqual(['[eu]/k8s', '\\[eu\\]/*.json']);
});

test.each([
  ['a BOM and CRLF', `\uFEFF${PLATFORM.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${PLATFORM}`, 'utf16le')],
  ['CR alone', PLATFORM.replaceAll('\n', '\r')],
  ['tabs after colons', PLATFORM.replaceAll(': ', ':\t')],
  ['document markers', `${PLATFORM}...\n---\n# the end\n`],
])('a file with %s reads the same', async (_, saved) => {
  const inputs = { environment: 'staging' };
  expect(await settings(saved, inputs)).toEqual(await settings(PLATFORM, inputs));
});

test('anchors and merge keys share options, and own keys win', async () => {
  const file = `---
name: f
x-app: &app { path: k8s, timeout: 1m, wait: false }
defaults: { path: all }
sets:
  a: { timeout: 2m, <<: *app }
  b: *app
  c:`;
  expect((await settings(file)).sets).toMatchObject([
    { path: ['k8s'], timeout: 120_000, wait: false },
    { timeout: 60_000, source: { line: 7 } },
    { path: ['all'], wait: true },
  ]);
});

test.each([
  ['', {}, /^1: The file is empty/],
  ['- a', {}, /^1: The file is not a map/],
  ['name: f', {}, /^1: The file has no `sets`/],
  ['name: f\nsets:\n# shop:', {}, /^2: The file has no `sets`/],
  ['sets: {}', {}, /^1: The file needs a `name`/],
  ['name: f\nsets: [a]', {}, /^2: `sets` must be a map/],
  ['name: f\nsets:\n  shop:', {}, /^3: The set `shop` needs a `path`/],
  ['name: f\nsets:\n  My_shop: {path: a}', {}, /^3: A set's name must be/],
  ['name: f\nsets:\n\tshop: {}', {}, /^3: .*tab/],
  ['name: f\nsets: {}\n---\nname: g', {}, /^4: .*second YAML document/],
  ['name: f\nsets: {}\ntimeout: 1m', {}, /^3: .*belongs in a set, `defaults`/],
  ['name: f\nsets: {a: {path: a, chart-version: 1}}', {}, /^2: `chart-version` is given, but/],
  [shop('chart: c/d'), {}, /^5: `chart` is also on line 4/],
  [shop('createNamespace: true'), {}, /^5: .*nearest is `create-namespace`/],
  [shop('kubeconfig: hunter2'), {}, /^5: .*this file is committed/],
  [shop('context: a'), {}, /^5: .*`defaults` or an environment/],
  [shop('command: apply'), {}, /^5: .*Give it to the step/],
  [shop('wait: yes'), {}, /^5: `wait` must be true or false/],
  [shop('timeout: [1m]'), {}, /^5: `timeout` must be one value/],
  [shop('only: |', '  Job/a', '', '  Job'), {}, /^8: `only` must be .*"Job"/],
  [shop('path:', '- k8s', '- !k8s/x'), {}, /^7: .*as a tag/],
  [shop('path:', '- *.yaml'), {}, /^6: .*starts with `\*` in quotes/],
  [shop('set: {image: {tag: 1}}'), {}, /^5: .*Write the key with dots/],
  [shop('images: ["web:"]'), {}, /^5: `web:` in `images` is not valid/],
  [shop('needs: shp'), {}, /^5: `shp` in `needs` .*nearest is `shop`/],
  ['name: f\nsets: {op: {path: a}, db: {path: b}}', { sets: 'bd' }, /nearest is `db`/],
  ['name: f\nsets: {op: {path: a}, db: {path: b}}', { sets: 'shop' }, /file\. Choose `op` or `db`\.$/],
  [shop('set: a=${DBPW}'), { vars: 'NS=a', secrets: 'DB_PW=hunter2' }, /`vars` or `secrets`.*nearest is `DB_PW`/],
  ['name: f\nsets: {}\nmail:\n  path: a', {}, /^3: .*indent it under `sets`\.$/],
  [shop('needs: shop'), {}, /^5: .*cycle: shop → shop/],
  [shop('values: ${DOMIAN}'), { vars: 'DOMAIN=a' }, /^5: .*nearest is `DOMAIN`/],
  [shop('values: ${KEY}'), { secrets: 'KEY=hunter2' }, /^5: `\$\{KEY\}` is in `secrets`/],
  [shop(`set: ${'${A}'.repeat(60)}`), { vars: 'A=a' }, /^5: `set` must be key=value/],
  [shop('set: a=${NONE}'), {}, /^5: `\$\{NONE\}` is not in `vars`/],
  [shop('set: a=${{ github.sha }}'), {}, /^5: GitHub fills/],
  [shop('namespace: ${NS}'), { vars: 'NS=' }, /^5: `namespace` must be/],
  [shop('vars: {A: "${B}", B: "${A}"}'), {}, /^5: .*A → B → A/],
  [shop(), { environment: 'test' }, /which has none/],
  [shop(), { config: 'fieldwise.yaml', path: 'k8s' }, /^path cannot be given with a file/],
  [shop(), { config: 'other.yaml' }, /other.yaml cannot be read/],
  [shop(), { name: 'a', path: 'k8s', sets: 'a' }, /^sets is only for a file/],
  [PLATFORM, {}, /^3: environment is required: `staging` or `production`/],
  [PLATFORM, { environment: 'prod' }, /^3: `prod` is not an environment.*nearest is `production`/],
  [PLATFORM, { environment: 'staging', sets: 'shops' }, /^13: `shops` .*nearest is `shop`/],
  [PLATFORM, { environment: 'production', sets: 'cert-manager' }, /^14: .*not enabled in `production`/],
])('mistake %#: %j', async (file, inputs, message) => {
  const found = await faults(file, inputs);
  expect(found).toEqual([expect.stringMatching(message)]);
  expect(found[0]).not.toContain('hunter2');
});

test('all faults come at once, from every environment, and each only once', async () => {
  const file = `name: f
defaults: {timeout: 5}
environments:
  staging:
  production:
    sets:
      wbe: {}
      db: {needs: web}
sets:
  web: {path: a, needs: db}
  db: {path: b, prun: false}`;
  expect(await faults(file, { environment: 'staging', wait: 'no' })).toEqual([
    expect.stringMatching(/^wait must/),
    expect.stringMatching(/^2: `timeout` must/),
    expect.stringMatching(/^7: .*nearest is `web`/),
    expect.stringMatching(/^8: .*db → web → db/),
    expect.stringMatching(/^11: .*nearest is `prune`/),
  ]);
});

test('a chain of 500 sets loads, a ring of them is one short fault, and 501 are refused', async () => {
  const chain = (count, last) => {
    const sets = Array.from({ length: count }, (_, n) => `  s${n}: {needs: [${n + 1 < count ? `s${n + 1}` : last}]}`);
    return `name: f\ndefaults: {path: k8s}\nsets:\n${sets.join('\n')}`;
  };
  expect((await settings(chain(500, ''))).sets).toHaveLength(500);
  expect(await faults(chain(500, 's0'))).toEqual([expect.stringMatching(/^503: .{20,200}$/)]);
  expect(await faults(chain(501, 'none'))).toEqual([expect.stringMatching(/^3: .*limit is 500/)]);
});

test('variables and aliases that double at each level stay small', async () => {
  const levels = Array.from({ length: 30 }, (_, n) => n);
  const vars = levels.map((n) => `  V${n + 1}: "\${V${n}}\${V${n}}"`);
  expect(await faults(shop('vars:', '  V0: abc', ...vars))).toEqual([expect.stringContaining('64 KiB')]);
  const anchors = levels.map((n) => `x-${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`);
  expect(await faults(`x-0: &a0 a\n${anchors.join('')}${shop('path: *a30')}`)).toEqual([
    expect.stringContaining('must be text'),
  ]);
});

test('the command line finds the file, and prints its faults with their lines', async () => {
  const { dir, write } = workspace();
  expect((await readRequest(['plan'], dir)).errors).toEqual([expect.stringMatching(/--name .* no fieldwise.yaml/)]);
  write({ 'fieldwise.yaml': shop('wiat: true') });
  expect((await readRequest(['plan'], dir)).errors).toEqual([expect.stringMatching(/^fieldwise.yaml:5: `wiat`/)]);
  write({ 'fieldwise.yaml': shop('wait: false') });
  expect((await readRequest(['apply', '--wait'], dir)).settings.sets).toMatchObject([{ name: 'shop', wait: true }]);
});
