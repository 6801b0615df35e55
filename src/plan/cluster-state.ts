import { isLeftByDestroy } from '../inventory/applies.ts';
import type { Inventory, InventoryEntry } from '../inventory/inventory.ts';
import { earlierSets, isInherited, looksLikeSameSet, withInheritedEntries } from '../inventory/rename.ts';
import { readInventory, type StoredInventory } from '../inventory/store.ts';
import type { Address, Cluster } from '../kube/cluster.ts';
import type { Discovery } from '../kube/discovery.ts';
import type { LazyRead } from '../kube/read.ts';
import { type Identity, identityFromKey } from '../model/object.ts';
import { isFoundation, tierOf, WORKLOADS } from '../model/order.ts';
import { addressOf } from './context.ts';
import type { PlanOptions } from './options.ts';
import { ownStateReader, type StateReader } from './state-reader.ts';

/** What can be read from the cluster without the render. The two therefore run side by side. */
export interface ClusterState {
  readonly discovery: Discovery;
  readonly stored: StoredInventory;
  /** The inventories of the names that the set is being renamed from. */
  readonly inherited: readonly StoredInventory[];
  readonly formerly: readonly string[];
  /** The record of the last apply, under this name or the one that it replaces. */
  readonly last?: Inventory;
  /** This is the set's first apply, or completes it. */
  readonly adopting: boolean;
  readonly entries: ReadonlyMap<string, InventoryEntry>;
  /** The metadata of each object that the inventory may prove unchanged, by key. A changed manifest needs none. */
  readonly liveMetadata: ReadonlyMap<string, LazyRead>;
  readonly homeIsMissing: boolean;
  /** A Helm release of the set's name exists. */
  readonly hasHelmRelease: boolean;
  /** A destroy has left only what it keeps, such as claims. As in Helm, the next apply is then an install. */
  readonly isDestroyed: boolean;
  /** The next apply is an upgrade. */
  readonly installed: boolean;
}

function readLiveMetadata(
  { readMetadata }: StateReader,
  entries: ReadonlyMap<string, InventoryEntry>,
  discovery: Discovery,
): Map<string, LazyRead> {
  const keys = new Map<Address, string>();
  for (const [key, entry] of entries) {
    const address = entry.owned && !entry.pending && addressOf(entry, discovery);
    if (address) keys.set(address, key);
  }
  const reads = readMetadata([...keys.keys()]);
  return new Map([...reads].map(([address, reading]) => [keys.get(address) ?? '', reading]));
}

/** For a render that waits for a program. It saves time to read the metadata of all objects meanwhile. */
export function prefetchMetadata({ liveMetadata }: ClusterState): void {
  // Not every one will be awaited, and those that are report their own failure.
  for (const send of liveMetadata.values()) send().catch(() => undefined);
}

type Lineage = Pick<ClusterState, 'inherited' | 'entries' | 'formerly' | 'last' | 'adopting'>;

/** What follows from the set's own inventory and those that it takes over. */
function lineageOf(stored: StoredInventory, inherited: readonly StoredInventory[]): Lineage {
  const formerly = new Set([...(stored.inventory?.formerly ?? []), ...inherited.map(({ set }) => set)]);
  formerly.delete(stored.set);
  const last = stored.inventory ?? inherited[0]?.inventory;
  const entries = new Map(withInheritedEntries(stored, inherited));
  // An object that has since become a hook no longer has the manifest that its entry records.
  for (const key of Object.keys(last?.hooks ?? {})) {
    const entry = entries.get(key);
    if (entry) entries.set(key, { ...entry, body: undefined, owned: undefined });
  }
  return {
    inherited,
    entries,
    formerly: [...formerly],
    last,
    adopting: !last || last.adopting === true || last.installing === true,
  };
}

/** On a first apply, only the render shows whether a set in `adopt-from` is this one under an earlier name. */
export function withoutUnrelatedSets(
  state: ClusterState,
  ids: readonly Identity[],
  options: Pick<PlanOptions, 'path' | 'values' | 'chart'>,
): ClusterState {
  if (state.stored.secret || state.inherited.length === 0) return state;
  const candidate = { ...options, ids };
  const related = state.inherited.filter(({ inventory }) => inventory && looksLikeSameSet(candidate, inventory));
  return { ...state, ...lineageOf(state.stored, related) };
}

/** Prune leaves the objects of hooks alone, but a destroy takes them too. Their own fields show whether the set made them. */
function withHookObjects({ entries, last }: Lineage): Lineage['entries'] {
  const hooks = Object.keys(last?.hooks ?? {}).map((key): [string, InventoryEntry] => [
    key,
    { id: identityFromKey(key), created: true, pending: true },
  ]);
  return new Map([...hooks, ...entries]);
}

function wasDestroyed({ last, entries }: Lineage): boolean {
  return isLeftByDestroy(last) && entries.values().every(({ id }) => tierOf(id) < WORKLOADS);
}

export async function readClusterState(
  cluster: Cluster,
  options: PlanOptions,
  discovering: Promise<Discovery>,
  reader: StateReader = ownStateReader(cluster),
): Promise<ClusterState> {
  const { home } = options;
  const own = readInventory(cluster, options.name, home);
  const reading = Promise.all([
    Promise.all([
      own,
      // A destroy takes over nothing. A set that was never renamed is destroyed under the name that it has.
      ...(options.destroy ? [] : earlierSets(options, home)).map(({ set, namespace }) =>
        readInventory(cluster, set, namespace),
      ),
    ]),
    reader.isHomeMissing(home, own),
    reader.hasRelease(options.name, home),
  ]);
  // Discovery's failure is the more basic one, so it is the one reported.
  reading.catch(() => undefined);
  const discovery = await discovering;
  const [[stored, ...earlier], homeIsMissing, hasHelmRelease] = await reading;

  const inherited = earlier.filter((found) => isInherited(stored, found));
  const lineage = lineageOf(stored, inherited);
  const entries = options.destroy ? withHookObjects(lineage) : lineage.entries;
  const isDestroyed = !options.destroy && wasDestroyed(lineage);
  const hasMembers = entries.values().some(({ id, uid }) => uid && !isFoundation(id));
  // What `only` names is always checked. That repairs drift which leaves no trace in `managedFields`.
  const trustsInventory = options.trustsInventory && !options.destroy && options.only.length === 0;
  return {
    ...lineage,
    entries,
    discovery,
    stored,
    hasHelmRelease,
    liveMetadata: trustsInventory ? readLiveMetadata(reader, entries, discovery) : new Map(),
    homeIsMissing,
    isDestroyed,
    installed: hasHelmRelease || (hasMembers && !stored.inventory?.installing && !isDestroyed),
  };
}
