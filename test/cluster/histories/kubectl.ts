import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual as same } from 'node:util';
import { CORE_SCHEMA, load } from 'js-yaml';
import { cluster } from '../../support/cluster.ts';
import { workspace } from '../../support/workspace.ts';
import { each, rawApply } from './actors.ts';
import { content } from './fields.ts';

const FORCED = ['--server-side', '--force-conflicts'];

/** For each manifest, the two objects that `kubectl diff` hands to its diff program. */
async function shownBy(twin, manifests) {
  if (manifests.length === 0) return [];
  const files = workspace({ 'all.yaml': manifests, keep: '#!/bin/sh\ncp -R "$1" live && cp -R "$2" merged\n' });
  chmodSync(join(files.dir, 'keep'), 0o755);
  await cluster.kubectl(['diff', ...FORCED, '--namespace', twin.namespace, '-f', 'all.yaml'], {
    cwd: files.dir,
    env: { KUBECTL_EXTERNAL_DIFF: join(files.dir, 'keep') },
  });
  return manifests.map(({ apiVersion, kind, metadata }) => {
    const file = [apiVersion.replace('/', '.'), kind, twin.namespace, metadata.name].join('.');
    return ['live', 'merged'].map((side) =>
      load(readFileSync(join(files.dir, side, file), 'utf8'), { schema: CORE_SCHEMA }),
    );
  });
}

/** The second of two states, by the rules that a plan is held to: a Secret's values only say whether they changed. */
function outcome(before, after) {
  const result = content(after, before);
  if (after.kind !== 'Secret') return result;
  return {
    ...result,
    data: Object.entries(after.data ?? {})
      .map(([key, value]) => [key, value === before.data?.[key]])
      .sort(),
  };
}

/**
 * Previews and applies with kubectl. One refusal ends a whole `kubectl diff`, so refusals are found beforehand by the
 * request that it sends, and count as exact wherever the apply then changes nothing.
 */
export async function mergeWithKubectl(twin, manifests) {
  const before = await each(manifests, twin.live);
  const trials = await each(manifests, (manifest) => rawApply(twin, manifest, 'kubectl', { dry: true }));
  const accepted = manifests.filter((_, index) => trials[index].status === 200);
  const shown = await shownBy(twin, accepted);
  await twin.kubectl(['apply', ...FORCED], manifests).catch((error) => {
    // It carries on past each object that the server refuses.
    if (!/is invalid/.test(error.stderr)) throw error;
  });
  const after = await each(manifests, twin.live);
  return manifests.map((manifest, index) => {
    const sides = shown[accepted.indexOf(manifest)];
    const [live, merged] = sides ?? [before[index], before[index]];
    const exact = same(outcome(live, merged), outcome(before[index], after[index]));
    return { before: before[index], after: after[index], refused: !sides, exact };
  });
}
