import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { annotated, configMap, deployment, job, object, service } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';
import { available, controller, jobFailed, setStatus } from '../support/statuses.ts';

const web = (image) => deployment('web', { container: { image } });
const imageOf = ({ spec }) => spec.template.spec.containers[0].image;
/** Rolls out every image but `broken`. */
const rollouts = (set) =>
  controller(
    set.namespace,
    'apps/v1',
    'Deployment',
    (live) => imageOf(live) === 'broken' || setStatus(live, available(live)),
  );

test('the apply waits with progress, and a kind with no signal is not called healthy', async () => {
  const set = await newSet({ wait: true });
  await using _ = rollouts(set);
  const { outcomes, progress } = await set.deploy([
    web('app:1'),
    configMap('a'),
    annotated(job('ignored'), { 'fieldwise/wait': 'false' }),
  ]);
  expect(Object.values(outcomes).map(({ health }) => health)).toEqual(['healthy', 'not-checked', undefined]);
  expect(progress.join()).toMatch(/Waiting for 1 of 2: Deployment/);
});

test('a timeout says why, prunes nothing, and fails later runs until the object is healthy', async () => {
  const set = await newSet({ wait: true, timeout: '1s' });
  await using _ = rollouts(set);
  await set.deploy([web('app:1'), configMap('leaves')], { timeout: '1m' });
  const { metadata } = await set.live(web(''));
  const pod = await cluster.apply(set.here(object('v1', 'Pod', 'web-1', { ...web('broken').spec.template })));
  await setStatus(pod, {
    containerStatuses: [
      {
        name: 'app',
        image: 'broken',
        imageID: '',
        ready: false,
        restartCount: 0,
        state: { waiting: { reason: 'ImagePullBackOff' } },
      },
    ],
  });
  const involvedObject = { kind: 'Deployment', namespace: set.namespace, name: 'web', uid: metadata.uid };
  await cluster.apply(
    set.here(object('v1', 'Event', 'e', { involvedObject, type: 'Warning', reason: 'Cramped', message: 'no room' })),
  );

  const first = await set.apply([web('broken')]);
  expect(first.outcomes['Deployment/web'].message).toMatch(
    /not healthy within 1 s.*web-1: container app: ImagePullBackOff.*Cramped: no room/,
  );
  expect([first.status, first.states['ConfigMap/leaves'], imageOf(await set.live(web('')))]).toEqual([
    'failed',
    'skipped',
    'broken',
  ]);
  expect((await set.apply()).states['Deployment/web']).toBe('unhealthy');
  await setStatus(await set.live(web('')), available(await set.live(web(''))));
  expect((await set.deploy()).states).toEqual({ 'Deployment/web': 'applied', 'ConfigMap/leaves': 'applied' });
  expect((await set.deploy()).states).toEqual({});
});

test('a terminal state ends the wait at once', async () => {
  const set = await newSet({ wait: true, timeout: '1h' });
  await using _ = controller(set.namespace, 'batch/v1', 'Job', (live) => setStatus(live, jobFailed()));
  const { outcomes } = await set.apply([job('migrate'), service('lb', { type: 'LoadBalancer' })]);
  expect(outcomes['Job/migrate']).toMatchObject({
    state: 'unhealthy',
    message: expect.stringContaining('BackoffLimitExceeded'),
  });
  expect(outcomes['Service/lb'].health).toBeUndefined();
});

test('a later wave is not written before the earlier one is healthy', async () => {
  const set = await newSet({ wait: true, timeout: '1s' });
  const result = await set.apply([web('broken'), annotated(configMap('late'), { 'fieldwise/wave': '1' })]);
  expect(result.states).toEqual({ 'Deployment/web': 'unhealthy', 'ConfigMap/late': 'skipped' });
});

test('rollback: on-unhealthy goes back to what was healthy', async () => {
  const set = await newSet({ wait: true, rollback: 'on-unhealthy' });
  await using _ = rollouts(set);
  await set.deploy([web('app:1')]);
  const result = await set.apply([web('broken'), configMap('new')], { timeout: '1s' });
  expect([result.status, imageOf(await set.live(web(''))), await set.live(configMap('new'))]).toEqual([
    'rolled-back',
    'app:1',
    undefined,
  ]);
  expect(result.text).toContain('not healthy');
  expect((await set.deploy([web('app:1')])).outcomes['Deployment/web'].health).toBe('healthy');
});
