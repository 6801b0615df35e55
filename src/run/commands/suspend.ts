import memoize from 'memoize';
import type { InventoryEntry } from '../../inventory/inventory.ts';
import { isLocked } from '../../inventory/lock.ts';
import type { StoredInventory } from '../../inventory/store.ts';
import { suspensionOf, writeSuspension } from '../../inventory/suspension.ts';
import { SECRETS, writable } from '../../kube/cluster.ts';
import { discover } from '../../kube/discovery.ts';
import { objectIfFound, type ReadResult, readMany } from '../../kube/read.ts';
import { deployedSources } from '../../mask/status.ts';
import { keyOf, typeOf } from '../../model/object.ts';
import type { SetResult } from '../../model/outcome.ts';
import type { MaskSources } from '../../model/plan.ts';
import { describeSuspension, NOT_SUSPENDED, type Suspension, timestampOf } from '../../model/status.ts';
import { failedSet } from '../failure.ts';
import type { RunFindings } from '../findings.ts';
import { maskerOf } from '../masking.ts';
import { readAuthor } from '../past-apply.ts';
import type { Run, Session } from '../session.ts';
import { readEntries, visitDeployedSets } from '../sets/deployed-sets.ts';

const NOT_DEPLOYED = 'It is not deployed, so nothing was written.';
const NONE_DEPLOYED = 'None of these sets is deployed in this cluster. Check the environment and the context.';
const STILL_RUNNING = 'An apply holds the lock, and will run to its end. To stop it, cancel its run.';

const discoverOnce = memoize((run: Run) => discover(run.cluster), { cache: new WeakMap() });

async function readHolders(session: Session, entries: readonly InventoryEntry[]): Promise<ReadResult[]> {
  if (entries.length === 0) return [];
  const reads = await readEntries(session, entries, await discoverOnce(session.run));
  return reads.map(({ seen }) => seen);
}

/** A reason may quote a secret of the set. An object that cannot be read must not hold up a suspension. */
async function readSources(session: Session, { inventory }: StoredInventory): Promise<MaskSources> {
  const { cluster, settings, host } = session;
  const entries = [...(inventory?.entries.values() ?? [])];
  const addresses = entries
    .filter(({ id }) => typeOf(id) === 'Secret')
    .map(({ id: { namespace, name } }) => ({ resource: SECRETS, namespace, name }));
  const holders = entries.filter(({ id }) => inventory?.secretFields?.[keyOf(id)]?.length);
  const reads = await Promise.all([
    Promise.all(readMany(cluster, addresses, 'whole').values()),
    readHolders(session, holders).catch(() => []),
  ]);
  const live = reads.flat().flatMap((seen) => objectIfFound(seen) ?? []);
  return deployedSources(settings, host.provenance, inventory, live);
}

function notesOn(before: Suspension | undefined, after: Suspension | undefined): string[] {
  if (!before) return after ? [] : [NOT_SUSPENDED];
  return before.reason === after?.reason
    ? ['It was suspended already.']
    : [`Until now it was ${describeSuspension(before)}`];
}

async function changeSet(
  session: Session,
  stored: StoredInventory,
  read: SetResult,
  wanted: Suspension | undefined,
): Promise<SetResult> {
  const { client, cluster, host } = session;
  const written = await writeSuspension(writable(client, cluster.manager, { signal: host.signal }), stored, wanted);
  const suspension = suspensionOf(written);
  const notes = [...read.plan.notes, ...notesOn(suspensionOf(stored), suspension)];
  const warnings = suspension && isLocked(cluster, written) ? [STILL_RUNNING] : [];
  return { ...read, plan: { ...read.plan, notes, warnings }, suspension };
}

function keyOfSet({ name, namespace }: SetResult['subject']): string {
  return `${namespace}/${name}`;
}

/** Reads all sets before it writes to any, since the reason may quote a Secret of any of them. */
async function changeAll(run: Run, describe: () => Promise<Suspension | undefined>): Promise<RunFindings> {
  const deployed = new Map<string, { session: Session; stored: StoredInventory }>();
  const findings = await visitDeployedSets(run, async (session, stored) => {
    const { subject } = session;
    const notes = stored.secret ? [] : [NOT_DEPLOYED];
    const plan = { objects: [], faults: [], notes, ...(await readSources(session, stored)) };
    session.progress.plan = plan;
    if (stored.secret) deployed.set(keyOfSet(subject), { session, stored });
    return { command: run.settings.command, subject, plan, ...(!stored.secret && { isAbsent: true }) };
  });
  if (findings.sets.every(({ isAbsent }) => isAbsent)) {
    return { ...findings, faults: [...findings.faults, { message: NONE_DEPLOYED }] };
  }

  const given = await describe();
  // It is stored masked: more people may read a Secret's annotations than the set's values.
  const wanted = given && { ...given, reason: maskerOf(run).text(given.reason) };
  const sets = findings.sets.map((read) => {
    const set = deployed.get(keyOfSet(read.subject));
    return set
      ? changeSet(set.session, set.stored, read, wanted).catch((error) => failedSet(set.session, error))
      : read;
  });
  return { ...findings, sets: await Promise.all(sets) };
}

export function suspend(run: Run): Promise<RunFindings> {
  // The time is taken after the first answer, which tells the server's clock.
  return changeAll(run, async () => {
    const { actor } = await readAuthor(run.host);
    return { reason: run.settings.reason ?? '', by: actor, since: timestampOf(run.cluster.now()) };
  });
}

export function resume(run: Run): Promise<RunFindings> {
  return changeAll(run, async () => undefined);
}
