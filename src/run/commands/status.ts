import { readEvents } from '../../apply/wait/events.ts';
import { describeFinding, findingsIn, readEventFindings, readUnreadyPods } from '../../apply/wait/findings.ts';
import { awaitsConsumer } from '../../apply/wait/object-health.ts';
import { appliesIn, isLeftByDestroy, UNFINISHED } from '../../inventory/applies.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { isLocked } from '../../inventory/lock.ts';
import type { StoredInventory } from '../../inventory/store.ts';
import { suspensionOf } from '../../inventory/suspension.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { type Discovery, discover } from '../../kube/discovery.ts';
import { describeFailure } from '../../kube/http/reply.ts';
import { isFailedRead, objectIfFound } from '../../kube/read.ts';
import { deployedSources } from '../../mask/status.ts';
import { appliedBy, otherSets } from '../../model/fields/ownership.ts';
import { healthOf } from '../../model/health/health.ts';
import { describeState } from '../../model/health/state.ts';
import { type KubeObject, keyOf, typeOf } from '../../model/object.ts';
import type { SetResult } from '../../model/outcome.ts';
import { matchesObject } from '../../model/pattern.ts';
import { rulesOf } from '../../model/policy/rules.ts';
import type { ObjectStatus, PastApply, SetStatus } from '../../model/status.ts';
import { UserError } from '../../model/user-error.ts';
import { type HealthRules, loadHealthRules } from '../../plan/health-rules.ts';
import type { RunFindings } from '../findings.ts';
import type { Run, Session } from '../session.ts';
import { type EntryRead, readEntries, visitDeployedSets } from '../sets/deployed-sets.ts';

/** Of a set's unhealthy objects, this many have their Pods and events read. */
const DIAGNOSED = 10;

const NOT_DEPLOYED: SetStatus = { deployed: false, objects: [], locked: false, applies: [] };
const WITHHELD = 'Its message is left out, since it may quote a Secret that cannot be read.';

function asSentences(texts: readonly string[]): string {
  return texts.map((text) => text.replace(/^it /, 'It ').replace(/\.?$/, '.')).join(' ');
}

/** By the rules of an apply's wait. */
async function judge(session: Session, rules: HealthRules, { entry, seen }: EntryRead): Promise<ObjectStatus> {
  const { id } = entry;
  if (isFailedRead(seen)) {
    return { id, health: 'unknown', message: `It cannot be read: ${describeFailure(seen.failure)}` };
  }
  const { object } = seen;
  // A Job that has ended may delete itself, by its ttlSecondsAfterFinished.
  const hasEnded = typeOf(id) === 'Job.batch' && !entry.pending && !entry.unhealthy;
  if (!object && hasEnded) return { id, health: 'not-checked', message: 'It is gone, as a Job that has ended may be.' };
  if (!object) return { id, health: 'unhealthy', message: 'It is missing.' };
  const marks = rulesOf({ object }, id, { ...session.settings, wait: true });
  if (marks.ok && !marks.value.wait) return { id, health: 'not-checked', message: 'Its fieldwise/wait is "false".' };

  const health = rules(object, healthOf(object));
  if (health.state === 'healthy') return { id, health: 'healthy' };
  if (health.state === 'not-checked') return { id, health: 'not-checked', message: health.note };
  const isUnbound = typeOf(id) === 'PersistentVolumeClaim' && health.state === 'progressing';
  if (isUnbound && (await awaitsConsumer(session.cluster, object))) return { id, health: 'healthy' };
  return { id, health: 'unhealthy', message: asSentences([health.why]) };
}

/** What an unhealthy object's Pods and events add to its own status, as far as they can be read. */
async function readReasons(cluster: Cluster, object: KubeObject): Promise<string[]> {
  const [pods, events] = await Promise.all([readUnreadyPods(cluster, object), readEvents(cluster, object, 'Warning')]);
  const fromEvents = object.kind === 'Pod' ? [] : await readEventFindings(cluster, pods);
  const byText = Map.groupBy([...findingsIn(object, pods), ...fromEvents], ({ text }) => text);
  const distinct = [...byText.values()].flatMap(([first]) => first ?? []);
  return [
    ...distinct.slice(0, 2).map(describeFinding),
    ...events.slice(-2).map((event) => `Event ${describeState(event)}`),
  ];
}

/** `mayQuote`: all of the set's Secrets were read, so what the cluster says of an object can be masked. */
async function readHealth(
  session: Session,
  reads: readonly EntryRead[],
  rules: HealthRules,
  mayQuote: boolean,
): Promise<ObjectStatus[]> {
  let diagnosed = 0;
  const statuses = reads.map(async (read): Promise<ObjectStatus> => {
    const status = await judge(session, rules, read);
    const live = objectIfFound(read.seen);
    if (!live || !status.message) return status;
    if (!mayQuote) return { ...status, message: WITHHELD };
    if (status.health !== 'unhealthy' || ++diagnosed > DIAGNOSED) return status;
    return { ...status, message: asSentences([status.message, ...(await readReasons(session.cluster, live))]) };
  });
  return Promise.all(statuses);
}

/** The newest first. An apply that never recorded its end is still running, or else was killed. */
function historyOf(inventory: Inventory, locked: boolean): PastApply[] {
  return appliesIn(inventory)
    .toReversed()
    .map((apply, index) => {
      if (apply.result !== UNFINISHED) return apply;
      return { ...apply, result: locked && index === 0 ? 'running' : 'interrupted' };
    });
}

/** Whether the set has left its file, and an apply has removed it. It is meant to be gone. */
function isRemoved({ settings, run }: Session, inventory: Inventory): boolean {
  return isLeftByDestroy(inventory) && !run.settings.sets.some(({ name }) => name === settings.name);
}

/** Nothing needs what is left of a removed set, so it may be unhealthy or gone. */
function keptStatuses(reads: readonly EntryRead[]): ObjectStatus[] {
  return reads
    .filter(({ seen }) => seen.state !== 'absent')
    .map(({ entry }) => ({ id: entry.id, health: 'not-checked', message: 'Prune has kept it.' }));
}

function statusOf(
  session: Session,
  inventory: Inventory,
  locked: boolean,
  objects: readonly ObjectStatus[],
): SetStatus {
  const applies = historyOf(inventory, locked);
  // The inventory's own commit is that of the last workflow, and all that an earlier release recorded.
  const standing = applies.find(({ undone }) => !undone);
  const { chartVersion } = inventory;
  return {
    deployed: !isLeftByDestroy(inventory) || isRemoved(session, inventory),
    commit: standing ? standing.commit : inventory.commit,
    dirty: standing?.dirty,
    chart: chartVersion && `${chartVersion.name} ${chartVersion.version}`,
    locked,
    objects,
    applies,
  };
}

function historyNotes(inventory: Inventory, { applies }: SetStatus): string[] {
  if (applies.length === 0) {
    const run = inventory.run ? ` It was run ${inventory.run} of ${inventory.repository}.` : '';
    return [`The last apply was by a release that kept no history.${run}`];
  }
  if (isLeftByDestroy(inventory)) return ['It was destroyed. Only the objects that the destroy has kept are left.'];
  const standing = applies.find(({ undone }) => !undone);
  if (!standing || standing.result === 'applied' || standing.result === 'running') return [];
  return ['The apply of this commit did not go through, so the cluster may hold only part of it.'];
}

/** A set that is applied before the one that takes its object lists the object until its next apply. */
function hasMovedAway({ cluster, run }: Session, live: KubeObject | undefined): boolean {
  if (!live || appliedBy(live, cluster.manager)) return false;
  const appliers = otherSets(live, []);
  return [...run.settings.sets, ...(run.settings.config?.others ?? [])].some(({ name }) => appliers.includes(name));
}

async function readStatus(
  session: Session,
  stored: StoredInventory,
  discovering: Promise<Discovery>,
): Promise<SetResult> {
  const { settings, subject, host, home } = session;
  const { inventory } = stored;
  const resultOf = (status: SetStatus, live: readonly KubeObject[], notes: readonly string[]): SetResult => {
    const plan = { objects: [], faults: [], notes, ...deployedSources(settings, host.provenance, inventory, live) };
    session.progress.plan = plan;
    return { command: 'status', subject, plan, status, suspension: suspensionOf(stored) };
  };
  if (!stored.secret) return resultOf(NOT_DEPLOYED, [], []);
  if (!inventory) {
    throw new UserError(
      `The inventory, Secret ${home}/${stored.address.name}, is damaged, so there is no telling what the set has applied. The next apply starts a new one.`,
    );
  }
  const locked = isLocked(session.cluster, stored);
  const entries = [...inventory.entries.values()];
  const ids = entries.map(({ id }) => id);
  const rules = await loadHealthRules(settings, ids);
  const reads = await readEntries(session, entries, await discovering);

  const isWanted = ({ entry: { id }, seen }: EntryRead): boolean => {
    // Prune kept it when it left the render, and someone has deleted it since.
    if (seen.state === 'absent' && inventory.prune?.leftovers?.[keyOf(id)]) return false;
    if (hasMovedAway(session, objectIfFound(seen))) return false;
    return settings.only.length === 0 || settings.only.some((pattern) => matchesObject(pattern, id));
  };
  const wanted = reads.filter(isWanted);
  const mayQuote = !reads.some(({ entry, seen }) => typeOf(entry.id) === 'Secret' && isFailedRead(seen));
  const objects = isRemoved(session, inventory)
    ? keptStatuses(wanted)
    : await readHealth(session, wanted, rules, mayQuote);
  const status = statusOf(session, inventory, locked, objects);
  const live = reads.flatMap(({ seen }) => objectIfFound(seen) ?? []);
  return resultOf(status, live, historyNotes(inventory, status));
}

/** What is deployed, and how it is doing. It renders nothing and writes nothing. */
export async function status(run: Run): Promise<RunFindings> {
  const discovering = discover(run.cluster);
  // A cluster that cannot be reached is one fault of the run, and not one of each set.
  const [findings] = await Promise.all([
    visitDeployedSets(run, (session, stored) => readStatus(session, stored, discovering)),
    discovering,
  ]);
  const first = run.settings.sets[0] ?? run.settings.config?.namedRemoved[0];
  const isEmpty = first?.only.length && findings.sets.every((set) => set.status?.objects.length === 0);
  if (isEmpty) throw new UserError('The only input matches no deployed object.');
  return findings;
}
