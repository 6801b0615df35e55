import { decodeFields } from './fieldset.ts';
import { dig, listAt, textAt } from './json.ts';
import {
  CRD,
  definitionKey,
  type Identity,
  identityOf,
  type KubeObject,
  keyOf,
  nameOf,
  namespaceKey,
  typeOf,
} from './object.ts';
import { entriesOf, otherSets } from './ownership.ts';
import { descendants, type Path } from './path.ts';
import { keptBy } from './rules.ts';
import { PROTECTED_KINDS } from './settings.ts';

export interface Guard {
  /** The set's field manager and, while it is being renamed, its earlier one. */
  readonly managers: readonly string[];
  readonly allowDelete: readonly string[];
}

/** Why the set may never delete this object, by prune, re-creation or rollback: it is not the set's alone. */
export function claimOn(live: KubeObject, created: boolean, { managers }: Guard): string | undefined {
  const [annotation, [other]] = [keptBy(live), otherSets(live, managers)];
  if (annotation) return `its ${annotation} annotation keeps it`;
  if (other) return `the set "${other}" also applies it`;
  return created ? undefined : 'this set did not create it, and only added fields to it';
}

export function isProtected(id: Identity): boolean {
  return PROTECTED_KINDS.includes(id.kind) && (id.group === '' || typeOf(id) === CRD);
}

/** Why this object may not be deleted as the inputs stand: it is of a protected kind, or takes such objects with it. */
export function protectionOf(id: Identity, { allowDelete }: Guard, live?: KubeObject): string | undefined {
  const retention =
    typeOf(id) === 'StatefulSet.apps' && dig(live, 'spec', 'persistentVolumeClaimRetentionPolicy', 'whenDeleted');
  const ownsClaims = retention === 'Delete' && listAt(live, 'spec', 'volumeClaimTemplates').length > 0;
  const kind = ownsClaims ? 'PersistentVolumeClaim' : id.kind;
  if (!(ownsClaims || isProtected(id)) || allowDelete.includes(kind)) return undefined;
  const loss = ownsClaims ? 'its retention policy deletes its claims with it' : `deleting a ${kind} can lose data`;
  return `${loss}, which takes allow-delete: ${kind}`;
}

const core = (kind: string, name: string, namespace = ''): string => keyOf({ group: '', kind, namespace, name });

function* volumesOf(object: KubeObject): Generator<string> {
  const { kind, namespace } = identityOf(object);
  const volume = kind === 'PersistentVolumeClaim' && textAt(object, 'spec', 'volumeName');
  if (volume) yield core('PersistentVolume', volume);
  for (const [path, value] of descendants(object.spec)) {
    if (path.at(-1) === 'claimName' && typeof value === 'string') yield core('PersistentVolumeClaim', value, namespace);
  }
  for (const template of listAt(object, 'spec', 'volumeClaimTemplates')) {
    for (let index = 0; index < Math.min(Number(dig(object, 'spec', 'replicas')) || 1, 1000); index++) {
      const name = `${textAt(template, 'metadata', 'name')}-${object.metadata.name}-${index}`;
      yield core('PersistentVolumeClaim', name, namespace);
    }
  }
}

/** For each Namespace, CRD and volume that an object which stays depends on: the name of one such object. */
export function dependencies(
  staying: readonly { id: Identity; plural?: string; body?: KubeObject }[],
): Map<string, string> {
  const needs = new Map<string, string>();
  for (const { id, plural, body } of staying) {
    const keys = [namespaceKey(id.namespace), definitionKey(id.group, plural ?? '')];
    for (const key of [...keys, ...(body ? volumesOf(body) : [])]) if (!needs.has(key)) needs.set(key, nameOf(id));
  }
  return needs;
}

/** Who has put something of their own into an object. Controllers' bookkeeping and injected CAs do not count. */
export function contributorTo(live: KubeObject, { managers }: Guard): string | undefined {
  const isBookkeeping = (path: Path): boolean =>
    path[0] === 'metadata' || path[0] === 'status' || path.at(-1) === 'caBundle';
  return entriesOf(live).find(({ manager, subresource, fieldsV1 }) => {
    if (
      subresource ||
      managers.includes(manager) ||
      /^(kube-controller-manager|clusterrole-aggregation-controller|k3s)$/.test(manager)
    )
      return false;
    return manager.startsWith('kubectl') || ![...decodeFields(fieldsV1)].every(isBookkeeping);
  })?.manager;
}
