import memoize from 'memoize';
import { type OtherSet, readSetsIn } from '../../../inventory/other-sets.ts';
import { earlierSets } from '../../../inventory/rename.ts';
import { inventoryKey } from '../../../inventory/store.ts';
import type { Resource } from '../../../kube/cluster.ts';
import type { Discovery } from '../../../kube/discovery.ts';
import { isFailedRead } from '../../../kube/read.ts';
import { textAt } from '../../../model/json.ts';
import {
  CRD,
  definitionKey,
  type Identity,
  identityOf,
  keyOf,
  nameOf,
  namespaceKey,
  typeOf,
} from '../../../model/object.ts';
import { keepMarkOf } from '../../../model/policy/rules.ts';
import type { PlanContext } from '../../context.ts';
import type { PeerObject } from '../../peers.ts';
import { keepsInventory, type Removal, remains, type Veto } from '../removal.ts';
import { listClaims } from './dependants.ts';
import type { GuardContext } from './in-use.ts';

const CONTAINERS = ['Namespace', CRD, 'PersistentVolume'];

/** By the key of each Namespace and CRD, the name of the first of these objects that it holds. */
function firstContentsOf(
  ids: Iterable<Identity>,
  resourceOf: (id: Identity) => Resource | undefined,
): Map<string, string> {
  const contents = new Map<string, string>();
  for (const id of ids) {
    for (const container of [namespaceKey(id.namespace), definitionKey(id.group, resourceOf(id)?.plural ?? '')]) {
      if (!contents.has(container)) contents.set(container, nameOf(id));
    }
  }
  return contents;
}

/** All sets of a run ask about the same objects. */
const firstContentsOfFile = memoize(
  (objects: ReadonlyMap<string, PeerObject>, discovery: Discovery) =>
    firstContentsOf(
      objects.values().map(({ id }) => id),
      (id) => discovery.serving(id)[0],
    ),
  { cache: new WeakMap() },
);

function stayingIn({ rendered, entries }: PlanContext, removals: readonly Removal[]): Map<string, Identity> {
  const byKey = new Map(removals.map((removal) => [keyOf(removal.entry.id), removal]));
  const staying = new Map<string, Identity>([...rendered].map(([key, { id }]) => [key, id]));
  for (const [key, { id }] of entries) {
    const removal = byKey.get(key);
    if (!removal || remains(removal)) staying.set(key, id);
  }
  return staying;
}

/** The guard for a Namespace, a CRD or a volume that holds something which stays, of this set or of another in its file. */
export async function findContents(
  context: PlanContext,
  removals: readonly Removal[],
  candidates: readonly Removal[],
): Promise<Map<string, Veto>> {
  const vetoes = new Map<string, Veto>();
  const containers = candidates.filter(({ entry }) => CONTAINERS.includes(typeOf(entry.id)));
  if (containers.length === 0) return vetoes;

  const { rendered, discovery, options } = context;
  const staying = stayingIn(context, removals);
  const resourceOf = (id: Identity): Resource | undefined =>
    rendered.get(keyOf(id))?.address.resource ?? discovery.serving(id)[0];
  const ownContents = firstContentsOf(staying.values(), resourceOf);
  const isKept = (removal: Removal): boolean => keepsInventory(removal) && !removal.plan?.movesTo;
  const inventoryStays = !options.destroy || options.only.length > 0 || removals.some(isKept);
  if (inventoryStays) ownContents.set(namespaceKey(context.home), "the set's inventory");

  const read = await context.peers.readRendered();
  const ofFile = read.ok ? read.value : new Map<string, PeerObject>();
  const fileContents = firstContentsOfFile(ofFile, discovery);

  for (const { entry, live } of containers) {
    const key = keyOf(entry.id);
    const bound = (field: string): string => textAt(live, 'spec', 'claimRef', field) ?? '';
    const claimKey = keyOf({
      group: '',
      kind: 'PersistentVolumeClaim',
      namespace: bound('namespace'),
      name: bound('name'),
    });
    const claim = staying.get(claimKey) ?? ofFile.get(claimKey)?.id;
    const content = ownContents.get(key) ?? fileContents.get(key) ?? (claim && nameOf(claim));
    if (content) vetoes.set(key, { type: 'needed', why: `${content} still needs it` });
  }
  return vetoes;
}

/** The guard for a Namespace in which another set keeps its inventory. */
export async function findSetsInside(
  { context, beforeWrites }: GuardContext,
  candidates: readonly Removal[],
): Promise<Map<string, Veto>> {
  const vetoes = new Map<string, Veto>();
  const namespaces = candidates.map(({ entry }) => entry.id).filter((id) => typeOf(id) === 'Namespace');
  const goesFirst = ({ name, namespace }: OtherSet): boolean =>
    beforeWrites && context.peers.leavesEarlier(inventoryKey(name, namespace));
  const check = async (id: Identity): Promise<void> => {
    const found = await readSetsIn(context.cluster, id.name);
    if (isFailedRead(found)) {
      vetoes.set(keyOf(id), { type: 'unknown', what: 'the inventories of the sets in it', read: found });
      return;
    }
    const other = found.sets.find((set) => !isOwnInventory(context, set) && !goesFirst(set));
    if (other) vetoes.set(keyOf(id), { type: 'needed', why: `the set "${other.name}" has its inventory in it` });
  };
  await Promise.all(namespaces.map(check));
  return vetoes;
}

/** The guard for a Namespace with a marked volume claim that no inventory lists, as after the end of its set. */
export async function findMarkedClaims(
  { context, isForPlan }: GuardContext,
  candidates: readonly Removal[],
): Promise<Map<string, Veto>> {
  const vetoes = new Map<string, Veto>();
  const namespaces = candidates.map(({ entry }) => entry.id).filter((id) => typeOf(id) === 'Namespace');
  const check = async (id: Identity): Promise<void> => {
    const listed = await listClaims({ ...context, isForPlan }, id.name);
    if (listed.state === 'failed') vetoes.set(keyOf(id), { type: 'unknown', what: 'the claims in it', read: listed });
    if (isFailedRead(listed)) return;
    const claim = listed.objects.find((object) => keepMarkOf(object) && !object.metadata.deletionTimestamp);
    if (!claim) return;
    const why = `it holds ${nameOf(identityOf(claim))}, which has the mark ${keepMarkOf(claim)}`;
    vetoes.set(keyOf(id), { type: 'needed', why });
  };
  await Promise.all(namespaces.map(check));
  return vetoes;
}

/** Whether it is the set's own inventory, or one whose entries the set has inherited. */
function isOwnInventory({ options, home, entries }: PlanContext, { name, namespace, keys }: OtherSet): boolean {
  if (name === options.name && namespace === home) return true;
  const isNamed = earlierSets(options, home).some((earlier) => earlier.set === name && earlier.namespace === namespace);
  return isNamed && keys.values().every((key) => entries.has(key));
}
