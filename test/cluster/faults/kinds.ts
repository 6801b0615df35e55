import { cluster } from '../../support/cluster.ts';
import { configMap, deployment, object, widget } from '../../support/manifests.ts';

/* Each kind holds the same map of strings in its own way, so that one oracle judges them all. */

const mapValues = (map, change) => Object.fromEntries(Object.entries(map ?? {}).map(([k, v]) => [k, change(v)]));
const variables = (payload) => Object.entries(payload).map(([name, value]) => ({ name, value }));

export const CONFIG_MAP = {
  make: configMap,
  read: (live) => live.data ?? {},
  patch: (data) => ({ data }),
};

export const SEALED = { ...CONFIG_MAP, make: (name, payload) => configMap(name, payload, { immutable: true }) };

const encoded = (payload) => ({ data: mapValues(payload, btoa) });
export const SECRET = {
  make: (name, payload) => object('v1', 'Secret', name, encoded(payload)),
  read: (live) => mapValues(live.data, atob),
  patch: encoded,
};

export const DEPLOYMENT = {
  make: (name, payload) => deployment(name, { container: { env: variables(payload) } }),
  read: (live) => Object.fromEntries(live.spec.template.spec.containers[0].env.map(({ name, value }) => [name, value])),
  patch: (payload) => ({ spec: { template: { spec: { containers: [{ name: 'app', env: variables(payload) }] } } } }),
  strategic: true,
};

export const widgetIn = (group) => ({
  make: (name, payload) => widget(group, name, payload),
  read: (live) => live.spec ?? {},
  patch: (spec) => ({ spec }),
});

/** A Namespace or a CRD, which is the same in every version. */
export const fixed = (manifest) => ({ make: () => manifest, read: () => ({}) });

export const EDITOR = 'kubectl-edit';

/** Returns whether the object was there to be edited. */
export async function editByHand({ kind, ref }, payload) {
  if (!(await cluster.get(ref))) return false;
  const { status, body } = await cluster.request('PATCH', `${await cluster.pathOf(ref)}?fieldManager=${EDITOR}`, {
    body: kind.patch(payload),
    contentType: `application/${kind.strategic ? 'strategic-merge' : 'merge'}-patch+json`,
  });
  if (status !== 200 && status !== 404) throw new Error(`The edit answered ${status}: ${body.message}`);
  return status === 200;
}
