import { dig, get, type Json, listAt, textAt } from '../model/json.ts';
import { groupOf, type Identity, type KubeObject } from '../model/object.ts';
import { Stop } from '../model/stop.ts';
import { type Cluster, type Resource, rootOf } from './cluster.ts';
import { describe, type Failure } from './reply.ts';

export interface Discovery {
  /** Each group's preferred version comes first. */
  readonly resources: readonly Resource[];
  /** The resource, the failure that hides it, or nothing if the cluster does not serve it. */
  find(apiVersion: string, kind: string): Promise<Resource | Failure | undefined>;
  /** The versions that serve a kind. */
  serving(id: Pick<Identity, 'group' | 'kind'>): readonly Resource[];
  /** Whether a version of the group did not answer, so that its kinds are unknown rather than gone. */
  isUnavailable(group: string): boolean;
}

const AGGREGATED = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(',');

function aggregatedResource(apiVersion: string, found: Json): Resource {
  return {
    apiVersion,
    kind: textAt(found, 'responseKind', 'kind') ?? '',
    plural: textAt(found, 'resource') ?? '',
    namespaced: get(found, 'scope') === 'Namespaced',
    hasStatus: listAt(found, 'subresources').some((sub) => get(sub, 'subresource') === 'status'),
  };
}

/** The resources that a CRD defines, one for each served version. */
export function definedBy(crd: KubeObject): Resource[] {
  const served = listAt(crd, 'spec', 'versions').filter((version) => get(version, 'served'));
  return served.map((version) => ({
    apiVersion: `${textAt(crd, 'spec', 'group')}/${textAt(version, 'name')}`,
    kind: textAt(crd, 'spec', 'names', 'kind') ?? '',
    plural: textAt(crd, 'spec', 'names', 'plural') ?? '',
    namespaced: dig(crd, 'spec', 'scope') === 'Namespaced',
    hasStatus: dig(version, 'subresources', 'status') !== undefined,
  }));
}

/** The summary lags a second or two behind a new CRD, so a kind that it lacks is asked for directly. */
async function askGroup(cluster: Cluster, apiVersion: string): Promise<Resource[] | Failure> {
  const reply = await cluster.fetch(rootOf(apiVersion));
  if (!reply.ok) return reply.status === 404 ? [] : reply;
  const listed = listAt(reply.object, 'resources');
  return listed.map((found) => ({
    apiVersion,
    kind: textAt(found, 'kind') ?? '',
    plural: textAt(found, 'name') ?? '',
    namespaced: get(found, 'namespaced') === true,
    hasStatus: listed.some((other) => get(other, 'name') === `${get(found, 'name')}/status`),
  }));
}

function refusal(failure: Failure): Stop {
  if (failure.status === 0) return new Stop(`${describe(failure)} Check the kubeconfig's server and the network.`);
  if (failure.status === 401) return new Stop("The cluster rejects the kubeconfig's credentials (401 Unauthorized).");
  if (failure.status === 406)
    return new Stop('The server lacks aggregated discovery: Kubernetes 1.27 or later is needed.');
  return new Stop(`The cluster's APIs cannot be listed: ${describe(failure)}`);
}

export async function discover(cluster: Cluster): Promise<Discovery> {
  const replies = await Promise.all(['/api', '/apis'].map((path) => cluster.fetch(path, AGGREGATED)));
  const resources: Resource[] = [];
  const unavailable = new Set<string>();
  for (const reply of replies) {
    if (!reply.ok) throw refusal(reply);
    for (const item of listAt(reply.object, 'items')) {
      const group = textAt(item, 'metadata', 'name') ?? '';
      for (const version of listAt(item, 'versions')) {
        const apiVersion = [group, textAt(version, 'version')].filter(Boolean).join('/');
        if (get(version, 'freshness') === 'Stale') unavailable.add(group);
        resources.push(...listAt(version, 'resources').map((found) => aggregatedResource(apiVersion, found)));
      }
    }
  }
  const byKind = Map.groupBy(resources, ({ apiVersion, kind }) => `${groupOf(apiVersion)}/${kind}`);
  const serving: Discovery['serving'] = ({ group, kind }) => byKind.get(`${group}/${kind}`) ?? [];
  const asked = new Map<string, Promise<Resource[] | Failure>>();
  return {
    resources,
    serving,
    isUnavailable: (group) => unavailable.has(group),
    async find(apiVersion, kind) {
      const known = serving({ group: groupOf(apiVersion), kind }).find((found) => found.apiVersion === apiVersion);
      if (known) return known;
      const asking = asked.get(apiVersion) ?? askGroup(cluster, apiVersion);
      asked.set(apiVersion, asking);
      const answer = await asking;
      return 'ok' in answer ? answer : answer.find((found) => found.kind === kind && !found.plural.includes('/'));
    },
  };
}
