import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { interfere, refusing } from '../support/interference.ts';
import { annotated, configMap, deployment, job, widget, widgetDefinition } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';
import { completed, controller, setStatus } from '../support/statuses.ts';
import { chartSet, document } from './render-charts.ts';

const web = deployment('web');
const worker = deployment('worker');
const images = (lines) => ({ images: lines });
const imageIn = (live) => live.spec.template.spec.containers[0].image;
const liveImages = (set, ...manifests) => Promise.all(manifests.map(async (each) => imageIn(await set.live(each))));
const setByHand = (set, name, image) => set.kubectl(['set', 'image', `deployment/${name}`, `app=${image}`]);

async function driftOf(set, inputs = {}) {
  const { changes, report } = await set.drift(undefined, inputs);
  expect(report.faults).toEqual([]);
  return Object.keys(changes);
}

/** Completes each Job, and notes its image. */
function jobs(set) {
  const ran: string[] = [];
  const running = controller(set.namespace, 'batch/v1', 'Job', async (live) => {
    ran.push(imageIn(live));
    await setStatus(live, completed());
  });
  return { ...running, take: () => ran.splice(0) };
}

test("a bare repository keeps each container's live tag, and a new container gets the set's", async () => {
  const set = await newSet(images('app'));
  const first = await set.deploy([web]);
  expect(first.text).toContain("none is deployed yet, so the manifest's is used");
  expect(await liveImages(set, web)).toEqual(['app:1']);

  await set.deploy([web, worker], images('app:2'));
  await setByHand(set, 'worker', 'docker.io/library/app:hotfix');
  expect((await set.plan()).changes).toEqual({});

  const added = deployment('added');
  await set.deploy([web, worker, added]);
  expect(await liveImages(set, web, worker, added)).toEqual(['app:2', 'docker.io/library/app:hotfix', 'app:2']);

  const renamed = deployment('renamed');
  const other = await newSet();
  await other.deploy([web], images('app:3'));
  await other.deploy([renamed], images('app'));
  expect(await liveImages(other, renamed)).toEqual(['app:3']);
});

test('a live tag that cannot be read is an error, and nothing is written', async () => {
  const set = await newSet();
  await set.deploy([web], images('app:2'));
  const isRead = ({ method, path }) => method === 'GET' && path.includes('/deployments/web');
  await using proxy = await interfere((request) => (isRead(request) ? { status: 403 } : 'pass'));
  const result = await set.apply([web, configMap('new')], { ...proxy.inputs, ...images('app') });
  expect(result.failed).toBe(true);
  expect(result.text).toContain('keeps the live tag of Deployment web, which cannot be read');
  expect(await set.live(configMap('new'))).toBeUndefined();
  expect(await liveImages(set, web)).toEqual(['app:2']);
});

test('a placeholder is not deployed for want of a tag', async () => {
  const set = await newSet(images('app'));
  const result = await set.apply([deployment('web', { container: { image: 'app:<tag>' } })]);
  expect(result.text).toContain('cannot be pulled, so give a tag');
  expect(await set.live(web)).toBeUndefined();
});

test('drift expects the images of the last apply, whatever its own input says', async () => {
  const set = await newSet();
  await set.deploy([web, worker], images('app=ghcr.io/acme/app:2'));
  const inputs = [{}, images('app=ghcr.io/acme/app'), images('app=ghcr.io/acme/app:9')];
  for (const input of inputs) expect(await driftOf(set, input)).toEqual([]);
  await setByHand(set, 'worker', 'ghcr.io/acme/app:hotfix');
  for (const input of inputs) expect(await driftOf(set, input)).toEqual(['Deployment/worker']);

  await set.deploy();
  expect(await driftOf(set)).toEqual([]);
  expect(await set.inventory()).not.toHaveProperty('images');
});

test('the record is true after a rollback, a failed apply and only', async () => {
  const set = await newSet();
  const late = annotated(worker, { 'fieldwise/wave': '1' });
  await set.deploy([web, late], images('app:2'));
  await using proxy = await interfere(refusing('worker'));
  const steps = [
    [{ ...proxy.inputs, images: 'app:3' }, ['app:2', 'app:2']],
    [{ ...proxy.inputs, images: 'app:4', rollback: 'never' }, ['app:4', 'app:2']],
    [{ images: 'app:5', only: 'Deployment/worker' }, ['app:4', 'app:5']],
  ];
  for (const [inputs, expected] of steps) {
    await set.apply(undefined, inputs);
    expect(await liveImages(set, web, worker)).toEqual(expected);
    expect(await driftOf(set)).toEqual([]);
  }
  expect((await set.inventory()).images[`apps/Deployment/${set.namespace}/web`]).toEqual({
    '.spec.template.spec.containers[name="app"]': { from: 'docker.io/library/app', image: 'app:4' },
  });
});

test('a hook runs for a new tag, and otherwise follows what was deployed', async () => {
  const set = await newSet();
  await using runner = jobs(set);
  const migrate = annotated(job('migrate', { container: { image: 'app:1' } }), {
    'helm.sh/hook': 'pre-install,pre-upgrade',
    'helm.sh/hook-delete-policy': 'hook-succeeded',
  });
  await set.deploy([web, migrate], images('app:2'));
  await set.deploy(undefined, images('app:3'));
  expect(runner.take()).toEqual(['app:2', 'app:3']);

  await setByHand(set, 'web', 'app:hotfix');
  await set.deploy(undefined, images('app'));
  expect(runner.take()).toEqual([]);
  await set.deploy([web, migrate, configMap('new')], images('app'));
  expect(runner.take()).toEqual(['app:3']);
});

test("a new tag runs a chart's randomly named hook, and keeps its random values", async () => {
  const hook = annotated(job('migrate-{{ randAlphaNum 6 | lower }}'), { 'helm.sh/hook': 'post-install,post-upgrade' });
  const set = await chartSet({
    hook: JSON.stringify(hook),
    stamp: document('ConfigMap', 'stamp', 'data: {made: "{{ now }}"}'),
  });
  await using runner = jobs(set);
  await set.deploy(undefined, images('run:2'));
  const stamp = await set.config('stamp');
  await set.deploy(undefined, images('run'));
  expect(runner.take()).toEqual(['run:2']);
  await set.deploy(undefined, images('run:3'));
  expect(runner.take()).toEqual(['run:3']);
  expect(await set.config('stamp')).toEqual(stamp);
});

test('a cluster-scoped custom resource from Kustomize has its tag set, kept and remembered', async () => {
  const group = `images-${Date.now()}.test`;
  const definition = widgetDefinition(group, {}, { 'x-kubernetes-preserve-unknown-fields': true });
  definition.spec.scope = 'Cluster';
  const custom = widget(group, 'w', { template: web.spec.template });
  const set = await newSet();
  set.files.write({ 'k8s/kustomization.yaml': { resources: ['all.yaml'], images: [{ name: 'app', newTag: 'git' }] } });
  expect((await set.plan([definition, custom], images('app'))).text).toContain('app:git');
  await set.deploy(undefined, images('app:2'));
  expect(imageIn(await cluster.get(custom))).toBe('app:2');
  const kept = await set.plan(undefined, images('app'));
  expect([kept.failed, kept.changes]).toEqual([false, {}]);
  expect(await driftOf(set)).toEqual([]);
});

test("only a pull request's plan says that the merge's tag will differ", async () => {
  const set = await newSet(images('app:2'));
  const provenance = { repository: 'acme/shop', head: 'a'.repeat(40) };
  expect((await set.plan([web], {}, { host: { provenance } })).text).toContain("The merge's tag will differ");
  expect((await set.plan()).text).not.toContain("merge's tag");
});

test('a bare repository keeps the tag that runs from another registry', async () => {
  const set = await newSet();
  await set.deploy([web, worker], images('app=mirror.example.com/app:5'));
  await setByHand(set, 'worker', 'mirror.example.com/app:hot');
  await set.deploy(undefined, images('app'));
  expect(await liveImages(set, web, worker)).toEqual(['app:5', 'app:hot']);
});

test("a bare repository does not take a fork's tag", async () => {
  const set = await newSet();
  await set.deploy([web]);
  const [written] = await liveImages(set, web);
  await set.deploy(undefined, images('app=ghcr.io/acme/app:abc1234'));
  await set.deploy(undefined, images('app'));
  expect(await liveImages(set, web)).toEqual([written]);
});

test('a placeholder in a tag that `images` replaces need not be declared', async () => {
  const set = await newSet({ vars: 'REGISTRY=example.com' });
  const manifest = deployment('web', { container: { image: `\${REGISTRY}/app:\${TAG}` } });
  expect((await set.plan([manifest])).text).toContain('which is not in');
  await set.deploy(undefined, images('example.com/app:5'));
  expect(await liveImages(set, web)).toEqual(['example.com/app:5']);
  expect((await set.drift()).changes).toEqual({});
});

test.each(['v6', '1.2.3', '9f2c41d', 'latest'])('app=%s is not taken for another repository', async (tag) => {
  const set = await newSet();
  expect((await set.plan([web], images(`app=${tag}`))).text).toContain('reads like a tag');
});
