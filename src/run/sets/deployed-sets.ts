import type { InventoryEntry } from '../../inventory/inventory.ts';
import { readNeighbours, readSameNameSets } from '../../inventory/other-sets.ts';
import { readInventory, type StoredInventory } from '../../inventory/store.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { noAnswer } from '../../kube/http/reply.ts';
import { type ReadResult, readMany } from '../../kube/read.ts';
import { listNames } from '../../model/name-list.ts';
import type { Fault } from '../../model/object.ts';
import type { SetResult } from '../../model/outcome.ts';
import { UserError } from '../../model/user-error.ts';
import { addressOf } from '../../plan/context.ts';
import { failedSet, faultsOf } from '../failure.ts';
import type { RunFindings } from '../findings.ts';
import { openSession, type Run, type Session } from '../session.ts';
import { checkMembership } from './membership.ts';
import { findRemovedSets } from './removed.ts';

/* For the commands that render nothing, and go by the inventories alone. */

const HAS_LEFT = 'It has left the file, or is disabled.';

async function notDeployed({ cluster, home, settings }: Session, stored: StoredInventory): Promise<UserError> {
  const found = await Promise.all([readSameNameSets(cluster, stored, []), readNeighbours(cluster, stored)]);
  const others = found.flatMap((result) => (result.state === 'found' ? result.sets : []));
  const names = others.map(({ name, namespace }) => `"${name}" in ${namespace}`);
  const hint =
    names.length > 0
      ? `There ${names.length === 1 ? 'is' : 'are'} ${listNames(names)}.`
      : 'Check the name, the namespace and the context.';
  return new UserError(`The namespace ${home} has no set "${settings.name}". ${hint}`);
}

type Visit = (session: Session, stored: StoredInventory) => Promise<SetResult>;

async function visitSet(session: Session, visit: Visit): Promise<SetResult> {
  try {
    const stored = await readInventory(session.cluster, session.settings.name, session.home);
    if (!stored.secret && !session.run.settings.config) throw await notDeployed(session, stored);
    checkMembership(session, stored);
    return await visit(session, stored);
  } catch (error) {
    return failedSet(session, error);
  }
}

async function visitRemovedSets(run: Run, visit: Visit): Promise<RunFindings> {
  const { sets, notes } = await findRemovedSets(run);
  const results = sets.map(async (settings) => {
    const result = await visitSet(openSession(run, { ...settings, destroy: undefined }), visit);
    const subject = { ...result.subject, hasLeftFile: true };
    return { ...result, subject, plan: { ...result.plan, notes: [HAS_LEFT, ...result.plan.notes] } };
  });
  return { sets: await Promise.all(results), notes };
}

/**
 * Visits each set of the run, and those that have left its file. A set that fails, fails alone. Only a set of a file is
 * visited without an inventory.
 */
export async function visitDeployedSets(
  run: Run,
  visit: Visit,
): Promise<Required<Omit<RunFindings, 'lastCheck' | 'warnings'>>> {
  const faults: Fault[] = [];
  const [named, removed] = await Promise.all([
    Promise.all(run.settings.sets.map((settings) => visitSet(openSession(run, settings), visit))),
    visitRemovedSets(run, visit).catch((error: unknown) => {
      // A name may be mistyped, so nothing must be written.
      if (run.settings.config?.namedRemoved.length) throw error;
      faults.push(...faultsOf(error));
      return undefined;
    }),
  ]);
  return { sets: [...named, ...(removed?.sets ?? [])], faults, notes: removed?.notes ?? [] };
}

export interface EntryRead {
  readonly entry: InventoryEntry;
  readonly seen: ReadResult;
}

/** Reads the objects whole. One whose kind the cluster no longer serves is absent. */
export function readEntries(
  { cluster }: Session,
  entries: readonly InventoryEntry[],
  discovery: Discovery,
): Promise<EntryRead[]> {
  const addresses = entries.map((entry) => addressOf(entry, discovery));
  const served = addresses.filter((address) => address !== undefined);
  const reads = readMany(cluster, served, 'whole');
  const unserved = (group: string): ReadResult =>
    discovery.isUnavailable(group)
      ? { state: 'failed', failure: noAnswer(`The API ${group} is unavailable.`) }
      : { state: 'absent' };
  return Promise.all(
    entries.map(async (entry, index) => {
      const address = addresses[index];
      return { entry, seen: (address && (await reads.get(address))) ?? unserved(entry.id.group) };
    }),
  );
}
