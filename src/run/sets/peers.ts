import memoize from 'memoize';
import { earlierSets } from '../../inventory/rename.ts';
import { inventoryKey } from '../../inventory/store.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { allNeedsOf, type Needs } from '../../model/needs.ts';
import { CRD, type KubeObject, namespaceKey, typeOf } from '../../model/object.ts';
import { ADMISSION } from '../../model/order.ts';
import { err, ok, type Result } from '../../model/result.ts';
import type { SetSettings } from '../../model/settings.ts';
import type { PlanContext } from '../../plan/context.ts';
import type { Donor, Peers } from '../../plan/peers.ts';
import { findHiddenClaim } from './claims.ts';
import { describeDuplicate, indexObjects, type ObjectIndex, type SetContents, type WholeSet } from './contents.ts';

/** What the sets that have gone through so far have done. */
export interface Applied {
  readonly sets: Set<string>;
  /** The keys of their objects. */
  readonly taken: Set<string>;
  readonly deleted: Set<string>;
  /** By key, the two sets of each move that a later plan has found. The set that takes the object may not know of it. */
  readonly lateMoves: Map<string, readonly [from: string, to: string]>;
}

export interface PeersRequest {
  readonly sets: readonly SetContents[];
  readonly index: ObjectIndex;
  readonly order: Needs;
  readonly discovery: Discovery;
  readonly leftOut: readonly SetSettings[];
  readonly applied: Applied;
  /** Reads and renders a set that the run leaves out. */
  readLeftOut(settings: SetSettings): Promise<WholeSet>;
  /** `sets`, with the manifests of those that have only outlines. */
  readWhole(): Promise<readonly WholeSet[]>;
  /** Resolves once that set has been planned. Nothing if it could not be. */
  contextOf(set: string): Promise<PlanContext | undefined>;
}

function isBroken({ rendered }: SetContents): boolean {
  return !rendered || rendered.faults.length > 0;
}

function namesOf({ settings, home }: SetContents): string[] {
  return [settings.name, ...earlierSets(settings, home).map(({ set }) => set)];
}

/** By key, the sets whose inventories list the object. */
function recordsOf(sets: readonly SetContents[]): Map<string, Donor[]> {
  const records = sets.flatMap((set) => {
    const donor = { set: set.settings.name, names: namesOf(set) };
    return [...set.entries].map(([key, entry]) => ({ ...donor, key, entry, secretFields: set.secretFields?.[key] }));
  });
  return Map.groupBy(records, ({ key }) => key);
}

/** Returns a function that gives each set of a run its view of the others. */
export function peersFinder(request: PeersRequest): (set: string) => Peers {
  const { sets, index, order, discovery, leftOut, applied } = request;
  const records = recordsOf(sets);
  const names = new Set(sets.flatMap(({ settings, inherited = [] }) => [settings.name, ...inherited]));
  const leftOutNames = new Set(leftOut.map(({ name }) => name));
  const homeMakers = Map.groupBy(
    sets.filter(({ settings, homeIsMissing }) => homeIsMissing && settings.createNamespace && !settings.destroy),
    ({ home }) => namespaceKey(home),
  );
  const destroyedInventories = new Map(
    sets
      .filter(({ settings }) => settings.destroy)
      .map(({ settings: { name }, home }) => [inventoryKey(name, home), name]),
  );
  const definitionsOf = memoize((set: string): KubeObject[] =>
    (index.bySet.get(set) ?? [])
      .filter(({ id }) => typeOf(id) === CRD || id.group === ADMISSION)
      .map(({ object }) => object),
  );

  /** The sets that the run leaves out or skips are rendered only if an object leaves a set, or comes from one left out. */
  const readFile = memoize(async () => {
    const [others, whole] = await Promise.all([Promise.all(leftOut.map(request.readLeftOut)), request.readWhole()]);
    // These come first, so that an object which is in two sets is listed under the one that is left out.
    const all = [...others, ...whole];
    const objects = indexObjects(all, discovery).byKey;
    return {
      all,
      others,
      broken: all.filter(isBroken).map(({ settings }) => settings.name),
      objects,
      leaving: all.flatMap(({ settings, entries }) =>
        [...entries].flatMap(([key, entry]) => (objects.has(key) ? [] : { set: settings.name, settings, entry })),
      ),
      recorded: all
        .filter(({ settings }) => !settings.destroy)
        .flatMap(({ settings, entries }) => [...entries.values()].map((entry) => ({ set: settings.name, entry }))),
    };
  });

  async function findLeftOutDonor(key: string, appliers: readonly string[]): Promise<Result<Donor | undefined>> {
    const { others, objects } = await readFile();
    const applier = others.find(({ settings }) => appliers.includes(settings.name));
    if (!applier) return ok(undefined);
    const set = applier.settings.name;
    if (isBroken(applier))
      return err(`The set "${set}" also applies it, and cannot be rendered to see if it still has it.`);
    const owner = objects.get(key);
    const entry = applier.entries.get(key);
    return owner && leftOutNames.has(owner.set)
      ? err(describeDuplicate(owner))
      : ok(entry && { set, names: namesOf(applier), entry, secretFields: applier.secretFields?.[key] });
  }

  return (own) => {
    const earlier = allNeedsOf(order, own);
    const comesFirst = (set: string | undefined): set is string =>
      set !== undefined && earlier.has(set) && !applied.sets.has(set);
    const recordedByOthers = (key: string): Donor[] => records.get(key)?.filter(({ set }) => set !== own) ?? [];
    const earlierOwnerOf = (key: string): string | undefined =>
      [index.byKey.get(key)?.set, ...(homeMakers.get(key) ?? []).map(({ settings }) => settings.name)].find(comesFirst);

    return {
      earlierDefinitions: [...earlier].flatMap((set) => definitionsOf(set)),
      isInFile: (set) => names.has(set) || leftOutNames.has(set),
      isEarlier: (key) => earlierOwnerOf(key) !== undefined,
      async findEarlier(key) {
        const owner = earlierOwnerOf(key);
        if (owner === undefined) return undefined;
        const context = await request.contextOf(owner);
        const target = context?.targets.get(key);
        // Of several earlier sets that would create one Namespace, only the first does.
        return target ? context?.planned(target) : context?.peers.findEarlier(key);
      },
      leavesEarlier: (key) =>
        comesFirst(destroyedInventories.get(key)) ||
        (!index.byKey.has(key) && recordedByOthers(key).some(({ set }) => comesFirst(set))),
      isRecorded: (key) => recordedByOthers(key).length > 0,
      async findDonor(key, appliers, uid) {
        const inRun = recordedByOthers(key).find((donor) => donor.names.some((name) => appliers.includes(name)));
        if (inRun) return ok(inRun);
        if (appliers.some((set) => leftOutNames.has(set))) return findLeftOutDonor(key, appliers);
        // A hand edit may have taken every field from the set that has the object.
        return ok(recordedByOthers(key).find(({ entry }) => uid !== undefined && entry.uid === uid));
      },
      readRendered: memoize(async () => {
        const { broken, objects } = await readFile();
        const [first] = broken.filter((set) => set !== own);
        return first === undefined ? ok(objects) : err(first);
      }),
      readRecorded: async () => (await readFile()).recorded,
      readLeaving: async () => (await readFile()).leaving,
      comesFirst,
      async findHiddenClaim(id, datesFromInstall) {
        const { all } = await readFile();
        return findHiddenClaim(
          all.filter(({ settings }) => settings.name !== own),
          id,
          datesFromInstall,
        );
      },
      hasTaken: (key) => applied.taken.has(key) && !applied.lateMoves.has(key),
      hasDeleted: (key) => applied.deleted.has(key),
    };
  };
}
