import pMap from 'p-map';
import { cluster } from '../../support/cluster.ts';
import type { Edit, History } from './history.ts';
import { GROUP } from './widget.ts';

export const each = <T, R>(items: readonly T[], task: (item: T, index: number) => Promise<R>) =>
  pMap(items, task, { concurrency: 8 });

/** A forced apply that shares no code with the product, and whose refusal is a value. */
export async function rawApply(set, manifest, manager: string, { dry = false } = {}) {
  const query = new URLSearchParams({ fieldManager: manager, force: 'true', ...(dry && { dryRun: 'All' }) });
  const body = set.here(manifest);
  return cluster.request('PATCH', `${await cluster.pathOf(body)}?${query}`, {
    body,
    contentType: 'application/apply-patch+yaml',
  });
}

/** Makes each history's first object with its real tool, in one call for each tool. */
export async function originate(set, histories: readonly History[], own: (manifests) => Promise<unknown>) {
  const tools = {
    fieldwise: own,
    'kubectl apply': (manifests) => set.kubectl(['apply'], manifests),
    'kubectl apply --server-side': (manifests) => set.kubectl(['apply', '--server-side'], manifests),
    'helm install': (manifests) => {
      set.files.write({
        'chart/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' },
        'chart/templates/all.yaml': manifests,
      });
      return cluster.helm(['install', 'shop', `${set.files.dir}/chart`, '--namespace', set.namespace]);
    },
  };
  const batches = [...Map.groupBy(histories, ({ origin }) => origin)];
  await each(batches, ([origin, batch]) => tools[origin](batch.map(({ first }) => first)));
}

async function send(set, { apiVersion, kind, metadata: { name } }, edit: Edit) {
  const identity = { apiVersion, kind, metadata: { name } };
  const path = await cluster.pathOf(set.here(identity));
  const patch = (type, body, subresource = '') =>
    cluster.request('PATCH', `${path}${subresource}?fieldManager=${edit.manager}`, {
      body,
      contentType: `application/${type}-patch+json`,
    });
  if (edit.how === 'scale') return patch('merge', { spec: { replicas: edit.replicas } }, '/scale');
  if (edit.how === 'delete') return patch('json', [{ op: 'remove', path: edit.pointer }]);
  if (edit.how === 'patch') return patch(apiVersion.startsWith(GROUP) ? 'merge' : 'strategic-merge', edit.fragment);
  const metadata = { ...(edit.fragment as { metadata?: object }).metadata, name };
  return rawApply(set, { ...identity, ...edit.fragment, metadata }, edit.manager);
}

/** Makes other managers' edits, and counts those that landed. One that would leave the object invalid does not. */
export async function interfere(set, manifest, edits: readonly Edit[]): Promise<number> {
  let landed = 0;
  for (const edit of edits) {
    const { status, body } = await send(set, manifest, edit);
    if (status === 200) landed++;
    else if (status !== 422) throw new Error(`${JSON.stringify(edit)} answered ${status}: ${body.message}`);
  }
  return landed;
}
