import { execFileSync } from 'node:child_process';
import { userInfo } from 'node:os';
import { expect, test } from 'vitest';
import { planFile } from '../../src/report/format/json.ts';
import { runCli } from '../support/action.ts';
import { cluster } from '../support/cluster.ts';
import { interfere, isWriteTo, once, refusing } from '../support/interference.ts';
import { claim, configMap, deployment, job, object, secret } from '../support/manifests.ts';
import { newPipeline } from '../support/pipeline.ts';
import { command, newSet } from '../support/set.ts';
import { newFile } from '../support/sets.ts';
import { available, setStatus } from '../support/statuses.ts';

const REASON = 'The database is being restored';
const PASSWORD = 'correct-horse-battery';
const AUTOMATIC = { host: { automatic: true } };

const settings = (value) => configMap('settings', { value });
const web = (image = 'app:1') => deployment('web', { container: { image } });
const by = (actor, commit?) => ({ host: { provenance: { repository: 'acme/shop', actor, commit } } });

function ingress(...hosts) {
  const backend = { service: { name: 'web', port: { number: 80 } } };
  const rules = hosts.map((host) => ({ host, http: { paths: [{ path: '/', pathType: 'Prefix', backend }] } }));
  return object('networking.k8s.io/v1', 'Ingress', 'web', { spec: { tls: [{ hosts: [hosts[0]] }], rules } });
}

function definitionOf({ apiVersion, kind }) {
  const [group, name] = apiVersion.split('/');
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `${plural}.${group}`, {
    metadata: { annotations: { 'api-approved.kubernetes.io': 'unapproved, for tests' } },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name, served: true, storage: true, schema }],
    },
  });
}

/** Runs a command that needs no path, on one set or a file. */
async function ask(name, { files, inputs }, overrides = {}, options = {}) {
  const result = await command(name, files.dir, { ...inputs, path: undefined, ...overrides }, options);
  return { ...result, failed: result.run.failed, file: JSON.parse(planFile(result.run)) };
}

const historyOf = async (set, overrides?) => (await ask('status', set, overrides)).file.deployed.applies;

async function makeAvailable(set) {
  const live = await set.live(web());
  await setStatus(live, available(live));
}

test('an incident in the action: suspend, a comment, a refused merge, a dispatch, status and resume', async () => {
  const repo = await newPipeline();
  const dispatch = (inputs, env?) => repo.on('workflow_dispatch', undefined, { inputs, env });
  const manifests = (value) => [settings(value), ingress('shop.example.com', 'old.example.com')];
  const urls = 'https://shop.example.com\nhttp://old.example.com';
  const first = await repo.on('push', manifests('1'));
  expect(first.outputs.urls, first.log).toBe(urls);

  const reason = 'Ask @oncall <img src=x> about #1';
  const suspended = await dispatch({ command: 'suspend', path: undefined, reason }, { GITHUB_TRIGGERING_ACTOR: 'ana' });
  expect([suspended.code, suspended.outputs.status], suspended.log).toEqual([0, 'suspended']);

  const planned = await repo.on('pull_request');
  expect([planned.code, planned.outputs['has-changes'], planned.outputs.urls]).toEqual([0, 'false', urls]);
  expect(planned.comment).toMatch(/^### ⏸️ `shop`: suspended · no changes$/m);
  expect(planned.comment).toMatch(/suspended by ana since `20.*Z`: Ask `@oncall` `<img` `src=x>` about `#1`/);

  const merged = await repo.on('push', manifests('2'));
  expect([merged.code, merged.outputs.status]).toEqual([1, 'refused']);
  expect(merged.log).toContain(reason);
  expect((await repo.live(settings())).data.value).toBe('1');

  const manual = await dispatch({ command: 'apply' });
  expect(manual.summary).toContain('suspended · applied');

  const status = await dispatch({ command: 'status', path: undefined });
  expect(status.code, status.log).toBe(0);
  expect(status.outputs).toEqual({ status: 'healthy', urls, 'plan-file': expect.any(String) });
  expect(status.plan.suspension).toMatchObject({ reason, by: 'ana' });
  expect(status.plan.deployed).toMatchObject({
    commit: manual.sha,
    locked: false,
    applies: [manual, first].map(({ sha, run }) => ({ commit: sha, run, actor: 'author', result: 'applied' })),
  });

  const resumed = await dispatch({ command: 'resume', path: undefined });
  expect([resumed.code, resumed.outputs.status]).toEqual([0, 'resumed']);
  expect((await cluster.get(repo.inventoryRef)).metadata.annotations).toBeUndefined();
});

test("only a pull request's copy has its URLs in the comment, also after a push that changes nothing", async () => {
  const repo = await newPipeline();
  const host = `${repo.namespace}.example.com`;
  const link = `- <https://${host}>`;
  expect((await repo.on('pull_request', [ingress(host)])).comment).not.toContain(link);
  const inputs = { ephemeral: true, namespace: `${repo.namespace}-pr-${repo.github.currentPull().number}` };
  for (const hasChanges of ['true', 'false']) {
    const { outputs, comment, log } = await repo.on('pull_request', undefined, { inputs });
    expect(outputs['has-changes'], log).toBe(hasChanges);
    expect(comment).toContain(link);
  }
});

test("a route's scheme comes from its Gateway, which another set may own", async () => {
  const group = 'gateway.networking.k8s.io';
  const set = await newSet();
  const route = object(`${group}/v1`, 'HTTPRoute', 'web', {
    spec: { parentRefs: [{ name: 'edge' }], hostnames: ['shop.test'] },
  });
  const gateway = object(`${group}/v1`, 'Gateway', 'edge', { spec: { listeners: [{ protocol: 'HTTP', port: 8080 }] } });
  await cluster.apply(definitionOf(gateway));
  await cluster.apply(set.here(gateway));
  expect((await set.plan([route])).report.urls).toEqual(['http://shop.test:8080']);
});

test('suspend and resume can be repeated, and a mistyped name is an error', async () => {
  const set = await newSet();
  await set.deploy([settings('1'), secret('db', { password: PASSWORD })]);
  await ask('suspend', set, { reason: REASON }, by('ana'));
  expect((await ask('suspend', set, { reason: REASON }, by('ben'))).file.suspension.by).toBe('ana');

  const changed = await ask('suspend', set, { reason: `${PASSWORD} has leaked` }, by('ben'));
  expect(changed.file.suspension).toMatchObject({ by: 'ben', reason: '(masked) has leaked' });
  expect(changed.text).toContain(REASON);
  expect(JSON.stringify((await cluster.get(set.inventoryRef)).metadata)).not.toContain(PASSWORD);
  expect((await set.drift()).text).toMatch(/^shop: suspended · no drift/);

  expect((await ask('resume', set)).failed).toBe(false);
  expect((await ask('resume', set)).file).toMatchObject({ status: 'resumed', notes: ['It was not suspended.'] });
  expect((await set.apply([settings('2')], {}, AUTOMATIC)).status).toBe('applied');

  for (const name of ['suspend', 'resume', 'status']) {
    const { failed, text } = await ask(name, set, { name: 'shpo', reason: REASON });
    expect(failed).toBe(true);
    expect(text).toContain(`has no set "shpo". There is "shop" in ${set.namespace}.`);
  }
});

test('a suspension stops an automatic apply that has planned, and outlasts one that holds the lock', async () => {
  const set = await newSet();
  await set.deploy([settings('1')]);
  let suspending: Awaited<ReturnType<typeof ask>>;
  const suspendBefore = (name) =>
    interfere(
      once(isWriteTo(name), async () => {
        suspending = await ask('suspend', set, { reason: REASON });
      }),
    );

  await using beforeLock = await suspendBefore('fieldwise.shop');
  expect((await set.apply([settings('2')], beforeLock.inputs, AUTOMATIC)).status).toBe('refused');
  expect(suspending.file.warnings).toEqual([]);
  await ask('resume', set);

  await using underLock = await suspendBefore('settings');
  expect((await set.apply(undefined, underLock.inputs, AUTOMATIC)).status).toBe('applied');
  expect(suspending.text).toContain('An apply holds the lock');
  expect((await set.apply([settings('3')], {}, AUTOMATIC)).status).toBe('refused');
});

test('a suspension and the history follow a rename', async () => {
  const set = await newSet();
  await set.deploy([settings('1')], {}, by('ana'));
  await ask('suspend', set, { reason: REASON }, by('ana'));
  const renamed = { name: 'store', 'adopt-from': 'fieldwise/shop' };
  expect((await set.apply(undefined, renamed, AUTOMATIC)).text).toContain('takes over the set "shop"');

  await set.deploy(undefined, renamed, by('ben'));
  expect(await set.inventory()).toBeUndefined();
  const { file } = await ask('status', set, { name: 'store' });
  expect(file.suspension).toMatchObject({ reason: REASON, by: 'ana' });
  expect(file.deployed.applies.map(({ actor }) => actor)).toEqual(['ben', 'ana']);
});

test('a suspension that arrives during a rename moves to the new name', async () => {
  const set = await newSet();
  await set.deploy([settings('1')]);
  await using proxy = await interfere(
    once(isWriteTo('settings'), async () => void (await ask('suspend', set, { reason: REASON }))),
  );
  await set.deploy([settings('2')], { ...proxy.inputs, name: 'store', 'adopt-from': 'fieldwise/shop' });
  expect((await ask('status', set, { name: 'store' })).file.suspension.reason).toBe(REASON);
});

test('with a file, the commands cover every set in the cluster', async () => {
  const repo = await newFile();
  await repo.deploy({ a: [configMap('a')], b: [web()], gone: [configMap('gone')] });
  repo.write({ a: {}, b: {}, fresh: [configMap('fresh')] });
  const statesOf = ({ file }) => Object.fromEntries(file.sets.map(({ name, status }) => [name, status]));

  const suspended = await ask('suspend', repo, { reason: REASON });
  expect(suspended.failed, suspended.text).toBe(false);
  expect(statesOf(suspended)).toEqual({ a: 'suspended', b: 'suspended', gone: 'suspended', fresh: 'skipped' });
  expect((await repo.plan()).text).toMatch(/^platform-\w+: 3 sets suspended · /);
  expect((await repo.apply(undefined, {}, AUTOMATIC)).failed).toBe(true);
  expect(await repo.live(configMap('fresh'))).toBeUndefined();

  await ask('resume', repo, { sets: 'a' });
  const status = await ask('status', repo);
  expect(statesOf(status)).toEqual({ a: 'healthy', b: 'unhealthy', gone: 'healthy', fresh: 'unhealthy' });
  expect(status.text).toMatch(/2 sets suspended · 1 set unhealthy, 1 not deployed, 2 healthy/);
  expect(status.text).toMatch(/^ +b +unhealthy · suspended · 1 object/m);
  expect((await ask('suspend', repo, { sets: 'fresh', reason: REASON })).text).toContain('None of these sets');
});

test('status judges each object now, writes nothing, and never passes what it cannot read', async () => {
  const set = await newSet();
  await set.deploy([web(), settings('1'), secret('db', { password: PASSWORD })]);
  const healthOf = ({ file }) => Object.fromEntries(file.health.map(({ name, health }) => [name, health]));

  const pod = object('v1', 'Pod', 'web-1', { metadata: { labels: { app: 'web' } }, spec: web().spec.template.spec });
  await cluster.apply(set.here(object('v1', 'ServiceAccount', 'default')));
  await cluster.apply(set.here(pod));
  const unschedulable = { type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message: `no ${PASSWORD}` };
  await setStatus(set.here(pod), { conditions: [unschedulable] });
  await using watching = await interfere(({ method }) => (method === 'GET' ? 'pass' : 'reset'));
  const starting = await ask('status', set, watching.inputs);
  expect(healthOf(starting)).toEqual({ web: 'unhealthy', settings: 'not-checked', db: 'not-checked' });
  expect(starting.text).toContain('Pod web-1: Unschedulable: no (masked).');
  expect(watching.requests.filter(({ method }) => method !== 'GET')).toEqual([]);

  await using noSecret = await interfere(({ path }) => (path.includes('/secrets/db') ? { status: 403 } : 'pass'));
  expect((await ask('status', set, noSecret.inputs)).text).not.toContain(PASSWORD);

  await makeAvailable(set);
  expect((await ask('status', set)).file.status).toBe('healthy');
  const unreadable = await ask('status', set, noSecret.inputs);
  expect([unreadable.failed, unreadable.file.status, healthOf(unreadable).db]).toEqual([true, 'unhealthy', 'unknown']);
  expect(unreadable.text).toMatch(/^shop: could not tell/);

  const ruled = await ask('status', set, { 'failed-when': 'Deployment/web status.readyReplicas < 2' });
  expect(healthOf(ruled).web).toBe('unhealthy');
  await cluster.remove(set.here(settings()));
  expect((await ask('status', set)).text).toContain(`ConfigMap ${set.namespace}/settings: It is missing.`);
});

test('status hides the secrets of an apply without being given them', async () => {
  const set = await newSet();
  const manifests = [web(`registry.example.com/\${TENANT}/web:1`), ingress(`\${TENANT}.example.com`, 'shop.test')];
  const applied = await set.deploy(manifests, { secrets: 'TENANT=initech' });
  expect(applied.report.urls).toEqual(['http://shop.test']);
  const live = await set.live(web());
  const failure = { type: 'Progressing', status: 'False', reason: 'ProgressDeadlineExceeded', message: 'no initech' };
  await setStatus(live, { observedGeneration: 1, conditions: [failure] });

  const { file, text } = await ask('status', set);
  expect(file.urls).toEqual(['http://shop.test']);
  expect(file.deployed.applies[0].images).toEqual(['registry.example.com/(masked)/web:1']);
  expect(JSON.stringify([file, text, await set.inventory()])).not.toContain('initech');
});

test('the history has every apply that took the lock, and applies that changed nothing take one row', async () => {
  const set = await newSet();
  const pinned = `registry.example.com/web@sha256:${'9f86d081884c7d65'.repeat(4)}`;
  await set.deploy([web(pinned), settings('1')], {}, by('ana', 'aaa'));
  await set.deploy(undefined, {}, by('ben', 'bbb'));
  await set.deploy(undefined, {}, by('cem', 'ccc'));
  await using refusal = await interfere(refusing('web'));
  await set.apply([web('app:2'), settings('2')], refusal.inputs, by('dan', 'ddd'));
  expect((await ask('status', set)).file.deployed.commit).toBe('ccc');

  const cancel = new AbortController();
  let whileRunning: unknown;
  await using cancelling = await interfere(
    once(isWriteTo('web'), async () => {
      whileRunning = (await ask('status', set)).file.deployed;
      cancel.abort();
    }),
  );
  await set.apply(undefined, cancelling.inputs, { host: { ...by('eva', 'eee').host, signal: cancel.signal } });
  expect(whileRunning).toMatchObject({ locked: true, applies: { 0: { actor: 'eva', result: 'running' } } });

  // The run cannot record its end, as if it had been killed.
  const unlocks = ({ write, body }) => write && body.includes('"test"') && body.includes('"inventory"');
  await using dying = await interfere((request) => (unlocks(request) ? { status: 403 } : 'pass'));
  await set.apply([web('app:3'), settings('2')], dying.inputs, by('fay', 'fff'));
  await cluster.patch(set.inventoryRef, { data: { expires: btoa('2001-01-01T00:00:00Z') } });
  await set.deploy(undefined, {}, by('gus', 'ggg'));

  const rows = (await historyOf(set)).map(({ actor, result, images }) => [actor, result, ...images]);
  expect(rows).toEqual([
    ['gus', 'applied'],
    ['fay', 'interrupted', 'app:3'],
    ['eva', 'cancelled', 'app:2'],
    ['dan', 'rolled-back', 'app:2'],
    ['cem', 'applied'],
    ['ana', 'applied', pinned],
  ]);
});

test("the command line records the user and the checkout, and takes no place in the workflows' order", async () => {
  const set = await newSet();
  await set.deploy([web()], {}, by('ana', 'aaa'));
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: set.files.dir, encoding: 'utf8' }).trim();
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'Add web');
  set.files.write({ 'k8s/new.yaml': settings('1') });
  const cli = (...args) => {
    const flags = ['name', 'namespace', 'kubeconfig'].map((name) => `--${name}=${set.inputs[name]}`);
    return runCli([...args, ...flags], { cwd: set.files });
  };
  const applied = await cli('apply', '--path=k8s', '--wait=false');
  expect(applied.code, applied.log).toBe(0);
  expect((await set.inventory()).commit).toBe('aaa');

  const status = await cli('status', '-o', 'json');
  expect(status.code).toBe(1);
  const checkout = { commit: git('rev-parse', 'HEAD'), dirty: true };
  expect(JSON.parse(status.log).deployed).toMatchObject({
    ...checkout,
    applies: [{ ...checkout, actor: userInfo().username }, { commit: 'aaa' }],
  });
});

test('a Job that has deleted itself does not make a set unhealthy', async () => {
  const set = await newSet();
  const migrate = job('migrate', { ttlSecondsAfterFinished: 0 });
  await set.deploy([settings('1'), migrate]);
  await cluster.remove(set.here(migrate));
  expect((await command('status', set.files.dir, set.inputs)).failed).toBe(false);
});

test("a reason is stored without any set's secrets, and going back across a rename keeps the suspension", async () => {
  const repo = await newFile();
  const keys = [secret('db', { password: PASSWORD })];
  await repo.deploy({ keys, store: [web('app:2')] });
  await command('suspend', repo.files.dir, { ...repo.inputs, reason: `${PASSWORD} has leaked` });
  await command('resume', repo.files.dir, { ...repo.inputs, sets: 'keys' });

  await repo.deploy({ keys, shop: [web('app:1')] });
  const { metadata } = await repo.live(object('v1', 'Secret', 'fieldwise.shop'));
  expect(metadata.annotations['fieldwise/suspended']).toBe('(masked) has leaked');
  const merge = await repo.apply(
    { keys, store: { objects: [web('app:2')], 'adopt-from': 'fieldwise/shop' } },
    {},
    AUTOMATIC,
  );
  expect(merge.statuses.store).toBe('refused');
});

test('status fails for a set of which a destroy has kept only a claim, until it leaves the file', async () => {
  const repo = await newFile();
  const data = { ...claim('data'), metadata: { name: 'data', annotations: { 'fieldwise/wait': 'false' } } };
  await repo.deploy({ db: [data, configMap('db')], web: [configMap('web')] });
  await repo.destroy(undefined, { sets: 'db' });
  const { run, text } = await command('status', repo.files.dir, repo.inputs);
  expect(run.failed).toBe(true);
  expect(text).toMatch(/1 set not deployed.*It was destroyed/s);
  repo.write({ web: {} });
  const later = await command('status', repo.files.dir, repo.inputs);
  expect(later.run.failed).toBe(false);
  expect(later.text).toContain('1 set healthy, 1 removed');
});

test('what prune keeps of a removed set does not fail status', async () => {
  const repo = await newFile();
  await repo.deploy({ db: [claim('data'), claim('logs'), configMap('db')], web: [configMap('web')] });
  repo.write({ web: {} });
  // Until an apply removes it, the set is still deployed.
  expect((await ask('status', repo)).text).toContain('1 set unhealthy');

  await repo.deploy();
  await cluster.patch(repo.here(claim('logs')), { metadata: { finalizers: null } });
  await cluster.kubectl(['delete', 'pvc', 'logs', '--namespace', repo.namespace]);
  const { failed, text, file } = await ask('status', repo);
  expect(failed, text).toBe(false);
  expect(text).toContain('1 set healthy, 1 removed');
  expect(file.health.filter(({ set }) => set === 'db')).toMatchObject([{ name: 'data', health: 'not-checked' }]);
  expect(file.sets.map(({ name, destroy }) => `${name} ${destroy}`)).toEqual(['web undefined', 'db removed']);
});

test.each([
  ['deleted from the file', {}],
  ['disabled', { gone: { enabled: false } }],
])('status, suspend and resume can name a set that is %s', async (_, rest) => {
  const repo = await newFile();
  await repo.deploy({ web: [configMap('web')], gone: [configMap('a'), configMap('b')], other: [configMap('other')] });
  repo.write({ web: {}, ...rest });
  const statesOf = ({ file }) => file.sets.map(({ name, status }) => `${name} ${status}`);

  expect(statesOf(await ask('status', repo, { sets: 'web,gone' }))).toEqual(['web healthy', 'gone healthy']);
  expect((await ask('status', repo, { sets: 'gone', only: 'ConfigMap/a' })).file.health).toMatchObject([{ name: 'a' }]);
  expect((await ask('status', repo, { sets: 'gone', only: 'ConfigMap/c' })).text).toContain('matches no deployed');

  const inputs = { sets: 'gone', reason: `It leaks ${PASSWORD}`, secrets: `KEY=${PASSWORD}` };
  const suspended = await ask('suspend', repo, inputs);
  expect(statesOf(suspended)).toEqual(['gone suspended']);
  expect(suspended.text).not.toContain(PASSWORD);
  expect((await ask('resume', repo, { sets: 'gone' })).text).toContain('1 set resumed');

  const mistyped = await ask('suspend', repo, { sets: 'web,gnoe', reason: REASON });
  expect(mistyped.failed).toBe(true);
  expect(mistyped.text).toMatch(/`gnoe` .*The nearest is `gone`/s);
  expect((await ask('status', repo)).text).not.toContain('suspended');
});

test('the history counts an object that only changes its set', async () => {
  const repo = await newFile();
  const latestChanges = async () => {
    const { sets } = (await ask('status', repo)).file;
    return Object.fromEntries(sets.map(({ name, deployed }) => [name, deployed.applies[0].changes]));
  };
  await repo.deploy({ a: [configMap('a'), configMap('moving')], b: [configMap('b')] });
  await repo.deploy({ a: [configMap('a')], b: [configMap('b'), configMap('moving')] });
  expect.soft(await latestChanges()).toEqual({ a: 1, b: 1 });

  await repo.deploy({ a: {}, c: { path: 'b', 'adopt-from': 'fieldwise/b' } });
  expect.soft(await latestChanges()).toEqual({ a: 0, c: 2 });
  await repo.deploy();
  expect(await latestChanges()).toEqual({ a: 0, c: 0 });
});
