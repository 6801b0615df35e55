import { expect, test } from 'vitest';
import { interfere, isWriteTo, once } from '../support/interference.ts';
import { annotated, configMap } from '../support/manifests.ts';
import { newSet } from '../support/set.ts';

const version = (key) => [configMap('a', { key }), annotated(configMap('b', { key }), { 'fieldwise/wave': '1' })];
const as = (run, more = {}) => ({ host: { provenance: { repository: 'acme/shop', run }, ...more } });
const values = (set) => Promise.all(version('').map(async (manifest) => (await set.live(manifest))?.data.key));

test('an older run never overwrites a newer one, but the same run may be repeated', async () => {
  const set = await newSet();
  await set.deploy(version('new'), {}, as(20));
  const older = await set.apply(version('old'), {}, as(19));
  expect([older.status, older.text]).toEqual(['refused', expect.stringContaining('newer run')]);
  await set.deploy(version('by hand'), {}, { host: { provenance: {} } });
  expect((await set.apply(version('old'), {}, as(19))).status).toBe('refused');
  await set.deploy(version('new'), {}, as(20));
  expect(await values(set)).toEqual(['new', 'new']);
});

test('a run waits for the lock, and then plans again', async () => {
  const set = await newSet();
  const waiting = Promise.withResolvers();
  let second: Promise<unknown>;
  await using proxy = await interfere(
    once(isWriteTo('b'), async () => {
      second = set.deploy(version('2'), {}, as(2, { progress: waiting.resolve }));
      expect(await waiting.promise).toContain('Another run');
    }),
  );
  await set.deploy(version('1'), proxy.inputs, as(1));
  expect((await second).changes).toEqual({ 'ConfigMap/a': 'update', 'ConfigMap/b': 'update' });
  expect(await values(set)).toEqual(['2', '2']);
});

test('a run that is cut off stops writing, and its lock lapses', async () => {
  const set = await newSet();
  let cut = false;
  await using proxy = await interfere((request) => {
    cut ||= isWriteTo('b')(request);
    return cut ? 'stall' : 'pass';
  });
  const first = await set.apply(version('1'), proxy.inputs, { ...as(1), timing: { lease: 600 } });
  expect(first.text).toContain('could not renew its lock');
  await set.deploy([configMap('other')], {}, as(2));
  expect(await values(set)).toEqual([undefined, undefined]);
});

test('a cancelled run leaves a true inventory, unlocked', async () => {
  const set = await newSet();
  await set.deploy(version('1'));
  const cancel = new AbortController();
  await using proxy = await interfere(once(isWriteTo('b'), () => cancel.abort() ?? 'stall'));
  const result = await set.apply(version('2'), proxy.inputs, { host: { signal: cancel.signal } });
  expect([result.status, result.states]).toEqual(['cancelled', { 'ConfigMap/a': 'applied', 'ConfigMap/b': 'failed' }]);
  expect((await set.inventory()).objects.map((row) => row.at(-1))).toEqual(['c', 'cp']);
  const next = await set.deploy();
  expect([next.changes, next.progress.join()]).toEqual([
    { 'ConfigMap/b': 'update' },
    expect.not.stringContaining('Another run'),
  ]);
});

test('a run that is cancelled while the lock does not answer still reports', async () => {
  const set = await newSet();
  const cancel = new AbortController();
  await using proxy = await interfere(({ write }) => (write ? (cancel.abort() ?? 'stall') : 'pass'));
  const result = await set.apply(version('1'), proxy.inputs, {
    host: { signal: cancel.signal },
    timing: { lease: 3_600_000 },
  });
  expect([result.status, result.states]).toEqual(['cancelled', { 'ConfigMap/a': 'skipped', 'ConfigMap/b': 'skipped' }]);
});
