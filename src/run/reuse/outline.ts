import { imagesIn } from '../../mask/images.ts';
import { dig, get, type Json, type JsonMap, listAt } from '../../model/json.ts';
import { CRD, identityOf, type KubeObject, type Manifest, typeOf } from '../../model/object.ts';
import { ADMISSION } from '../../model/order.ts';
import type { PlanContext } from '../../plan/context.ts';
import type { Target } from '../../plan/target.ts';

/** The annotations and labels from which the planner takes an object's rules. */
const MARK = /^(?:fieldwise|helm\.sh|argocd\.argoproj\.io|pipecd\.dev|[\w.]+\.fluxcd\.io)\/(?!chart$)/;

const ROUTING_TYPES = [
  'Ingress.networking.k8s.io',
  'HTTPRoute.gateway.networking.k8s.io',
  'Gateway.gateway.networking.k8s.io',
];

export function givesUrls({ id }: Target): boolean {
  return ROUTING_TYPES.includes(typeOf(id));
}

function marksIn(map: Readonly<Record<string, string>> | undefined): Record<string, string> | undefined {
  const marks = Object.entries(map ?? {}).filter(([name]) => MARK.test(name));
  return marks.length > 0 ? Object.fromEntries(marks) : undefined;
}

function definedApis({ spec }: KubeObject): JsonMap {
  const versionOf = (version: Json): JsonMap => ({
    name: get(version, 'name'),
    served: get(version, 'served'),
    subresources: dig(version, 'subresources', 'status') === undefined ? undefined : { status: {} },
  });
  return {
    group: get(spec, 'group'),
    scope: get(spec, 'scope'),
    names: { kind: dig(spec, 'names', 'kind'), plural: dig(spec, 'names', 'plural') },
    versions: listAt(spec, 'versions').map(versionOf),
  };
}

/** What the plans of other sets ask of an object. Masking asks for its images, whose names it leaves visible. */
function contentOf(object: KubeObject): JsonMap {
  const id = identityOf(object);
  if (typeOf(id) === CRD) return { spec: definedApis(object) };
  if (id.group === ADMISSION && object.webhooks)
    return { webhooks: listAt(object, 'webhooks').map((webhook) => ({ name: get(webhook, 'name') })) };
  const images = imagesIn([object]);
  return images.length > 0 ? { spec: { containers: images.map((image) => ({ image })) } } : {};
}

/** An object with a random name is outlined under the name that its target has kept. */
export function outlinedObjectOf(object: KubeObject, target: Target | undefined): KubeObject {
  const { apiVersion, kind, metadata } = object;
  return {
    apiVersion,
    kind,
    metadata: {
      name: target?.id.name ?? metadata.name,
      namespace: metadata.namespace && (target?.id.namespace || metadata.namespace),
      annotations: marksIn(metadata.annotations),
      labels: marksIn(metadata.labels),
    },
    ...contentOf(object),
  };
}

/** Finds the target that a manifest has become. A hook that never runs may have none. */
export function targetFinder({ rendered }: PlanContext): (manifest: Manifest) => Target | undefined {
  const bySource = Map.groupBy(rendered.values(), ({ source }) => source);
  return ({ object, source, twin }) =>
    bySource.get(source)?.find(({ id }) => id.kind === object.kind && (twin || id.name === object.metadata.name));
}
