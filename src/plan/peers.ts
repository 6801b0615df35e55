import type { InventoryEntry } from '../inventory/inventory.ts';
import type { Json } from '../model/json.ts';
import type { Identity, KubeObject } from '../model/object.ts';
import { ok, type Result } from '../model/result.ts';
import type { SetSettings } from '../model/settings.ts';
import type { PlannedObject } from './object/planned-object.ts';

/** An object that another set of the file renders. */
export interface PeerObject {
  readonly set: string;
  readonly id: Identity;
  /** With its namespace filled in. */
  readonly object: KubeObject;
}

/** An object in the inventory of a set of the file. */
export interface RecordedObject {
  readonly set: string;
  readonly entry: InventoryEntry;
}

/** An object that a set of the file has applied, and that none renders any more. */
export interface LeavingObject extends RecordedObject {
  readonly settings: Pick<SetSettings, 'prune' | 'allowDelete'>;
}

/** The set of the file that has applied an object, and no longer renders it. */
export interface Donor {
  readonly set: string;
  /** Its name, and those that it has had. The object may still be under one of those. */
  readonly names: readonly string[];
  readonly entry: InventoryEntry;
  /** Where its inventory says that secrets stand in the object. */
  readonly secretFields?: readonly Json[];
}

/** The other sets of the file, as the plan of one set sees them. The answers change as those sets are applied. */
export interface Peers {
  /** The CRDs and webhook configurations of the sets that are applied before this one. */
  readonly earlierDefinitions: readonly KubeObject[];
  /** Whether a set of this name is in the file, or has just left it or been renamed. */
  isInFile(set: string): boolean;
  /** Whether a set that is still to be applied before this one has the object. */
  isEarlier(key: string): boolean;
  /** That set's plan for it. */
  findEarlier(key: string): Promise<PlannedObject | undefined>;
  /** Whether a set that comes before this one no longer renders this object, or its own inventory. */
  leavesEarlier(key: string): boolean;
  /** Whether another set of the run has the object in its inventory. */
  isRecorded(key: string): boolean;
  /** `appliers` are the other sets that the live object names. It is an error if one of them still renders it. */
  findDonor(key: string, appliers: readonly string[], uid?: string): Promise<Result<Donor | undefined>>;
  /** By key, all that the sets of the file render, even those that the run leaves out. The error is a set that cannot be rendered. */
  readRendered(): Promise<Result<ReadonlyMap<string, PeerObject>>>;
  /** All that the sets of the file have applied, but for those that the run destroys. All sets get the same list. */
  readRecorded(): Promise<readonly RecordedObject[]>;
  /** Of all sets of the file, also those that the run destroys or leaves out. All sets get the same list. */
  readLeaving(): Promise<readonly LeavingObject[]>;
  /** Whether that set is still to be applied, and before this one. */
  comesFirst(set: string): boolean;
  /** Why the chart of another set of the file may have the object, although its render does not. */
  findHiddenClaim(id: Identity, datesFromInstall: boolean): Promise<string | undefined>;
  /** Whether another set has applied the object in this run. */
  hasTaken(key: string): boolean;
  /** Whether another set has deleted the object in this run. Its Pods may still be there for a moment. */
  hasDeleted(key: string): boolean;
}

/** For a set that is described by its own inputs. */
export const NO_PEERS: Peers = {
  earlierDefinitions: [],
  isInFile: () => false,
  isEarlier: () => false,
  findEarlier: async () => undefined,
  leavesEarlier: () => false,
  isRecorded: () => false,
  findDonor: async () => ok(undefined),
  readRendered: async () => ok(new Map()),
  readRecorded: async () => [],
  readLeaving: async () => [],
  comesFirst: () => false,
  findHiddenClaim: async () => undefined,
  hasTaken: () => false,
  hasDeleted: () => false,
};
