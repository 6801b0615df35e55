import type { FileIdentity } from '../inventory/membership.ts';
import type { Provenance, SetSettings } from '../model/settings.ts';
import type { Removal } from './prune/removal.ts';

/** All that the planner is told, besides the manifests. It does not know which command it serves. */
export interface PlanOptions extends Omit<SetSettings, 'namespace' | 'timeout' | 'rollback'> {
  /** The set's namespace, which holds its inventory. */
  readonly home: string;
  /** The file of many sets that the run is of, if any. */
  readonly file?: FileIdentity;
  readonly provenance: Provenance;
  /** An object that the inventory shows to be untouched needs no dry run. */
  readonly trustsInventory: boolean;
  /** Besides differences, the plan holds the work that is due: hooks, and the renewal of certificates. */
  readonly includesDueWork: boolean;
  /** The render has the images of the last apply, from the inventory. */
  readonly usesRecordedImages?: boolean;
  /** True for an apply. If false, a check that RBAC forbids is left to the apply. */
  readonly isFinalCheck: boolean;
  /** What an earlier plan of this apply has kept because it was in use. It stays kept. */
  readonly keptEarlier?: readonly Removal[];
}
