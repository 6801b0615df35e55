import { dig, get, isList, isMap, type Json, listAt, textAt } from './json.ts';
import { groupOf, type Identity, identityOf, type KubeObject, keyOf, nameOf, typeOf } from './object.ts';

/* How one object names another: in its spec, or as its owner. */

export type OwnerReference = {
  readonly apiVersion: string;
  readonly kind: string;
  readonly name: string;
  readonly uid: string;
};

export function ownersOf(object: KubeObject): readonly OwnerReference[] {
  return listAt(object, 'metadata', 'ownerReferences') as readonly OwnerReference[];
}

/** The keys of the workloads that run a Pod or a Job. A ReplicaSet's name is its Deployment's and a hash. */
export function workloadsOf(object: KubeObject): string[] {
  const { namespace = '', labels = {} } = object.metadata;
  return ownersOf(object).flatMap(({ apiVersion, kind, name }) => {
    const parent = (group: string, parentKind: string, hash: string | undefined): string[] =>
      kind === 'ReplicaSet' && hash
        ? [keyOf({ group, kind: parentKind, namespace, name: name.slice(0, -hash.length - 1) })]
        : [];
    return [
      keyOf({ group: groupOf(apiVersion), kind, namespace, name }),
      ...parent('apps', 'Deployment', labels['pod-template-hash']),
      ...parent('argoproj.io', 'Rollout', labels['rollouts-pod-template-hash']),
    ];
  });
}

interface NamedKind {
  readonly group: string;
  readonly kind: string;
  readonly namespaced: boolean;
  /** The fields that hold its name, or a reference with a `name`. Custom resources follow the Pod's wording. */
  readonly field: RegExp;
}

const NAMED_KINDS: readonly NamedKind[] = [
  { group: '', kind: 'Secret', namespaced: true, field: /secret(?:Key)?(?:Name|Ref)?s?$|^certificateRefs$/i },
  { group: '', kind: 'ConfigMap', namespaced: true, field: /configMap(?:Key)?(?:Name|Ref)?s?$/i },
  { group: '', kind: 'ServiceAccount', namespaced: true, field: /^serviceAccount(?:Name|Ref)?$/ },
  { group: '', kind: 'PersistentVolumeClaim', namespaced: true, field: /claimName$|^existingClaim$/i },
  { group: '', kind: 'PersistentVolume', namespaced: false, field: /^volumeName$/ },
  { group: 'scheduling.k8s.io', kind: 'PriorityClass', namespaced: false, field: /^priorityClassName$/ },
  { group: 'node.k8s.io', kind: 'RuntimeClass', namespaced: false, field: /^runtimeClassName$/ },
];
const POD_NAMED_TYPES = new Set(NAMED_KINDS.map(typeOf));

const RBAC = 'rbac.authorization.k8s.io';
/** Only an Ingress, a route or a binding names these. */
const OTHER_NAMED_TYPES = ['Service', `Role.${RBAC}`, `ClusterRole.${RBAC}`];
const NAMES_NOTHING =
  /^(?:ConfigMap|Secret|Service|Namespace|\w*Role\.rbac\.authorization\.k8s\.io|\w+\.apiextensions\.k8s\.io)$/;

/** Whether a Pod can depend on an object of this kind. It reaches a volume only through its claim. */
export function canBeNamedByPod(id: Identity): boolean {
  return POD_NAMED_TYPES.has(typeOf(id)) && id.kind !== 'PersistentVolume';
}

/** Whether any object can depend on one of this kind by its name. */
export function canBeNamed(id: Identity): boolean {
  return POD_NAMED_TYPES.has(typeOf(id)) || OTHER_NAMED_TYPES.includes(typeOf(id));
}

/** Whether an object of this kind can name another. */
export function canName(id: Identity): boolean {
  return !NAMES_NOTHING.test(typeOf(id));
}

type Filter = (field: string, value: Json | undefined) => boolean;

/** Every field of every map in a value, at any depth, but for those that `skips` and all that is inside them. */
function* fieldsIn(value: Json | undefined, skips?: Filter): Generator<[name: string, value: Json | undefined]> {
  if (isList(value)) for (const element of value) yield* fieldsIn(element, skips);
  if (!isMap(value)) return;
  for (const [name, inner] of Object.entries(value)) {
    if (skips?.(name, inner)) continue;
    yield [name, inner];
    yield* fieldsIn(inner, skips);
  }
}

function isOptionalReference(field: string, value: Json | undefined): boolean {
  return get(value, 'optional') === true && NAMED_KINDS.some((named) => named.field.test(field));
}

function* namedIn(value: Json | undefined, namespace: string, skips?: Filter): Generator<string> {
  for (const [key, inner] of fieldsIn(value, skips)) {
    const named = NAMED_KINDS.find(({ field }) => field.test(key));
    if (!named) continue;
    for (const reference of [inner].flat()) {
      const name = typeof reference === 'string' ? reference : textAt(reference, 'name');
      const within = named.namespaced ? (textAt(reference, 'namespace') ?? namespace) : '';
      if (name) yield keyOf({ ...named, namespace: within, name });
    }
  }
}

/** The Services behind an Ingress, or behind a route of the Gateway API. */
function* backendsOf({ spec }: KubeObject, namespace: string): Generator<string> {
  for (const [key, inner] of fieldsIn(spec)) {
    if (key !== 'service' && key !== 'backendRef' && key !== 'backendRefs') continue;
    for (const backend of [inner].flat()) {
      const name = textAt(backend, 'name');
      const group = textAt(backend, 'group') ?? '';
      const kind = textAt(backend, 'kind') ?? 'Service';
      if (name) yield keyOf({ group, kind, namespace: textAt(backend, 'namespace') ?? namespace, name });
    }
  }
}

const NGINX_SECRET = /^nginx\.ingress\.kubernetes\.io\/(?:auth|auth-tls|proxy-ssl)-secret$/;

/** The Secrets in the annotations of ingress-nginx, each as `name` or `namespace/name`. */
function* annotatedSecretsOf({ metadata }: KubeObject, ownNamespace: string): Generator<string> {
  for (const [annotation, value] of Object.entries(metadata.annotations ?? {})) {
    if (!NGINX_SECRET.test(annotation)) continue;
    const [name = '', namespace = ownNamespace] = String(value).trim().split('/').reverse();
    yield keyOf({ group: '', kind: 'Secret', namespace, name });
  }
}

/** The role and the ServiceAccounts of a binding. */
function* boundBy(binding: KubeObject, namespace: string): Generator<string> {
  const kind = textAt(binding, 'roleRef', 'kind') ?? '';
  const role = textAt(binding, 'roleRef', 'name') ?? '';
  yield keyOf({ group: RBAC, kind, namespace: kind === 'Role' ? namespace : '', name: role });
  for (const subject of listAt(binding, 'subjects')) {
    const name = textAt(subject, 'name');
    if (!name || textAt(subject, 'kind') !== 'ServiceAccount') continue;
    yield keyOf({ group: '', kind: 'ServiceAccount', namespace: textAt(subject, 'namespace') || namespace, name });
  }
}

const MOST_REPLICAS = 1000;

function* claimsOfTemplates(object: KubeObject, namespace: string): Generator<string> {
  const replicas = Math.min(Number(dig(object, 'spec', 'replicas')) || 1, MOST_REPLICAS);
  for (const template of listAt(object, 'spec', 'volumeClaimTemplates')) {
    for (let index = 0; index < replicas; index++) {
      const name = `${textAt(template, 'metadata', 'name')}-${object.metadata.name}-${index}`;
      yield keyOf({ group: '', kind: 'PersistentVolumeClaim', namespace, name });
    }
  }
}

/** The keys of the objects that this one names. */
export function referencesOf(object: KubeObject): string[] {
  return keysNamedBy(object);
}

/** The keys of the objects that this one needs in order to work: not those that it names with `optional: true`. */
export function requiredReferencesOf(object: KubeObject): string[] {
  return keysNamedBy(object, isOptionalReference).concat(accountOfToken(object) ?? []);
}

/** The key of the ServiceAccount whose token a Secret is. Kubernetes deletes the Secret together with that. */
export function accountOfToken({ kind, type, metadata }: KubeObject): string | undefined {
  const name = metadata.annotations?.['kubernetes.io/service-account.name'];
  if (kind !== 'Secret' || type !== 'kubernetes.io/service-account-token' || !name) return undefined;
  return keyOf({ group: '', kind: 'ServiceAccount', namespace: metadata.namespace ?? '', name });
}

function keysNamedBy(object: KubeObject, skips?: Filter): string[] {
  const id = identityOf(object);
  if (!canName(id)) return [];
  if (id.group === RBAC) return [...boundBy(object, id.namespace)];
  const content = { spec: object.spec, imagePullSecrets: get(object, 'imagePullSecrets') };
  const isRoute = typeOf(id) === 'Ingress.networking.k8s.io' || id.group === 'gateway.networking.k8s.io';
  return [
    ...namedIn(content, id.namespace, skips),
    ...claimsOfTemplates(object, id.namespace),
    ...(isRoute ? [...backendsOf(object, id.namespace), ...annotatedSecretsOf(object, id.namespace)] : []),
  ];
}

/** One key of a Secret or a ConfigMap. */
export interface KeyReference {
  readonly objectKey: string;
  readonly objectName: string;
  readonly dataKey: string;
}

const KEY_REFERENCE_KINDS = new Map([
  ['secretKeyRef', 'Secret'],
  ['configMapKeyRef', 'ConfigMap'],
]);

/** The keys of Secrets and ConfigMaps without which this object's containers cannot start. */
export function keyReferencesOf({ spec, metadata: { namespace = '' } }: KubeObject): KeyReference[] {
  return [...fieldsIn(spec)].flatMap(([field, reference]) => {
    const kind = KEY_REFERENCE_KINDS.get(field);
    const name = textAt(reference, 'name');
    const dataKey = textAt(reference, 'key');
    if (!kind || !name || !dataKey || get(reference, 'optional') === true) return [];
    const id = { group: '', kind, namespace, name };
    return [{ objectKey: keyOf(id), objectName: nameOf(id), dataKey }];
  });
}

/** Whether an Argo Rollout stops during each update until someone promotes it. */
function awaitsPromotion(strategy: Json | undefined): boolean {
  const pauses = listAt(strategy, 'canary', 'steps').flatMap((step) => get(step, 'pause') ?? []);
  const hasEndlessPause = pauses.some((pause) => get(pause, 'duration') === undefined);
  return hasEndlessPause || dig(strategy, 'blueGreen', 'autoPromotionEnabled') === false;
}

/** Why a workload leaves its running Pods as they are when its template changes, if it does. */
export function whyPodsAreNotReplaced({ spec }: KubeObject): string | undefined {
  if (dig(spec, 'paused') === true) return 'it is paused';
  if (awaitsPromotion(dig(spec, 'strategy'))) return 'it pauses until someone promotes it';
  if (dig(spec, 'updateStrategy', 'type') === 'OnDelete') return 'its update strategy is OnDelete';
  const partition = Number(dig(spec, 'updateStrategy', 'rollingUpdate', 'partition') ?? 0);
  return partition > 0 ? `its partition is ${partition}` : undefined;
}
