import { expect, test } from 'vitest';
import { deployment, job, secret } from '../support/manifests.ts';
import { newPipeline } from '../support/pipeline.ts';

const ACCOUNT = '481516234299';
const web = deployment('web');
const outputsOf = ({ log, summary, comment, plan }) => [log, summary, comment, JSON.stringify(plan)].join('\n');

test.each([
  ['a part of the registry', `${ACCOUNT}.dkr.example.com/shop`, ACCOUNT],
  ['the whole registry', `${ACCOUNT}.dkr.example.com/shop`, `${ACCOUNT}.dkr.example.com`],
  ['a user of Docker Hub', `${ACCOUNT}/shop`, ACCOUNT],
])('with a secret as %s, a review lets the tag vary and shows no secret', async (_, name, secret) => {
  const repo = await newPipeline({ 'require-review': true, secrets: `ACCOUNT=${secret}`, recreate: 'Job/*' });
  const given = (tag, options = {}) => ({ inputs: { images: `app=${name}${tag}` }, ...options });
  const all = [web, job('migrate', { container: { image: 'app:1' } })];
  const runs = [await repo.on('workflow_dispatch', all, given(':1'))];
  for (const [planned, merged] of [
    [':pr', ':2'],
    ['', ':3'],
  ]) {
    runs.push(await repo.on('pull_request', undefined, given(planned)));
    runs.push(await repo.on('push', undefined, given(merged)));
    expect(runs.at(-1).plan.outcome).toMatchObject({ status: 'applied', unreviewed: [] });
  }
  expect(runs[1].comment).toContain('/shop:pr');
  expect(runs.map(outputsOf).join()).not.toContain(ACCOUNT);
});

test('a review does not let the secret part of a repository vary', async () => {
  const repo = await newPipeline({ 'require-review': true });
  const given = (account, tag) => ({
    inputs: { secrets: `ACCOUNT=${account}`, images: `app=${account}.dkr.example.com/shop:${tag}` },
  });
  await repo.on('workflow_dispatch', [web], given(ACCOUNT, 1));
  await repo.on('pull_request', undefined, given(ACCOUNT, 'pr'));
  const merge = await repo.on('push', undefined, given('902718281828', 2));
  expect(merge.outputs.status).toBe('refused');
  expect(outputsOf(merge)).not.toMatch(/481516234299|902718281828/);
});

test.each([':2', ''])('an image that `mask` hides is not named by the marker or a note (tag %j)', async (tag) => {
  const repo = await newPipeline({ mask: 'Deployment/web .spec.template.spec.containers[*].image' });
  const images = `app=${ACCOUNT}.dkr.example.com/shop`;
  await repo.on('workflow_dispatch', [web], { inputs: { images: `${images}:1` } });
  const plan = await repo.on('pull_request', [deployment('web', { replicas: 2 })], {
    inputs: { images: images + tag },
  });
  expect(plan.comment).toContain('replicas');
  expect(outputsOf(plan)).not.toContain(ACCOUNT);
});

test('drift hides the secret in a recorded image, although it is given neither', async () => {
  const repo = await newPipeline();
  const name = `${ACCOUNT}.dkr.example.com/shop`;
  await repo.on('push', [web], { inputs: { secrets: `ACCOUNT=${ACCOUNT}`, images: `app=${name}:1` } });
  for (const edit of [
    ['set', 'image', 'deployment/web', `app=${name}:hotfix`],
    ['set', 'image', 'deployment/web', 'app=other:1'],
    ['delete', 'deployment/web'],
  ]) {
    await repo.kubectl(edit);
    const drift = await repo.on('schedule', undefined, { inputs: { command: 'drift' } });
    expect(outputsOf(drift)).toContain('(masked');
    expect(outputsOf(drift)).toContain('.dkr.example.com/shop:1');
    expect(outputsOf(drift)).not.toContain(ACCOUNT);
  }
});

test("a plan with no change does not name an image that holds a Secret's value", async () => {
  const repo = await newPipeline();
  const inputs = { images: `app=${ACCOUNT}.dkr.example.com/shop:1` };
  await repo.on('workflow_dispatch', [web, secret('registry', { account: ACCOUNT })], { inputs });
  const plan = await repo.on('pull_request', undefined, { inputs });
  expect(plan.log).toContain('where it builds an image again');
  expect(outputsOf(plan)).not.toContain(ACCOUNT);
});
