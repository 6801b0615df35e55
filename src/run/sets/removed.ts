import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { nearestOrChoices } from '../../config/file/nearest.ts';
import { listMembers, type Member, type Members, type Membership, memberLabelOf } from '../../inventory/membership.ts';
import { isOfAnotherRepository } from '../../inventory/name-collision.ts';
import { readInventory } from '../../inventory/store.ts';
import { describeFailure } from '../../kube/http/reply.ts';
import { managerOf } from '../../model/fields/ownership.ts';
import type { ConfigFile, SetSettings } from '../../model/settings.ts';
import { UserError } from '../../model/user-error.ts';
import { homeOf, type Run } from '../session.ts';
import { fileIdentityOf } from './membership.ts';

/* Finds the sets that the cluster has from this file and environment, and that the file no longer has. */

export interface RemovedSets {
  readonly sets: readonly SetSettings[];
  readonly notes: readonly string[];
}

const PARTLY_SEARCHED =
  "This identity may not list Secrets in all namespaces. So a set that has left the file is found only if its namespace is also another set's. Remove any other with the command destroy.";

function destroySettings(name: string, namespace: string, recorded: Membership): SetSettings {
  const { needs, prune, allowDelete, wait, timeout } = recorded;
  return {
    name,
    namespace,
    destroy: 'removed',
    needs,
    prune,
    allowDelete,
    wait,
    timeout,
    path: [],
    values: [],
    set: [],
    setString: [],
    kustomizeFlags: [],
    images: [],
    vars: [],
    secrets: [],
    createNamespace: false,
    forceConflicts: false,
    adoptFrom: [],
    ignoreFields: [],
    recreate: [],
    only: [],
    readyWhen: [],
    failedWhen: [],
    rollback: 'never',
    mask: [],
  };
}

async function search(run: Run, config: ConfigFile): Promise<{ lists: Members[]; notes: string[] }> {
  const { cluster, settings, connection } = run;
  const file = fileIdentityOf(config, settings);
  const everywhere = await listMembers(cluster, file, file.preview ?? '');
  if (everywhere.state !== 'forbidden') return { lists: [everywhere], notes: [] };
  const namespaces = new Set([...settings.sets, ...config.others].map((set) => homeOf(set, connection)));
  const lists = await Promise.all([...namespaces].map((namespace) => listMembers(cluster, file, namespace)));
  return { lists, notes: [PARTLY_SEARCHED] };
}

async function readRemoved(run: Run, config: ConfigFile, name: string, namespace: string): Promise<SetSettings[]> {
  const { inventory } = await readInventory(run.cluster, name, namespace);
  const recorded = inventory?.config;
  if (!recorded || isOfAnotherRepository(inventory, run.host.provenance)) return [];
  if (memberLabelOf(recorded) !== memberLabelOf(fileIdentityOf(config, run.settings))) return [];
  if (recorded.file !== config.file && existsSync(resolve(run.host.cwd, recorded.file))) {
    throw new UserError(
      `The set "${name}" was applied from ${recorded.file}, which has the same name as ${config.file}. The two files would remove each other's sets. Give each a name of its own.`,
    );
  }
  return [destroySettings(name, namespace, recorded)];
}

/** A set whose `namespace` has changed leaves its earlier copy behind. */
function describeStrays({ settings, connection }: Run, members: readonly Member[]): string[] {
  if (settings.config?.namespace) return [];
  const byName = new Map(settings.sets.map((set) => [set.name, set]));
  return members.flatMap(({ name, namespace }) => {
    const set = byName.get(name);
    const move = `${managerOf(name)}@${namespace}`;
    if (!set || homeOf(set, connection) === namespace) return [];
    if (set.destroy)
      return `The set "${name}" is also deployed in the namespace ${namespace}, and stays there. Destroy it by its name and namespace.`;
    if (set.adoptFrom.includes(move)) return [];
    return `The set "${name}" is also deployed in the namespace ${namespace}, and stays there. To move it from there, give it adopt-from: ${move}.`;
  });
}

/** All of them, whatever limits the run. */
async function findAll(run: Run, config: ConfigFile): Promise<RemovedSets> {
  const { sets } = run.settings;
  const { lists, notes } = await search(run, config);
  const members = lists.flatMap((list) => {
    if (list.state === 'failed') {
      throw new UserError(
        `The sets of ${config.file} in the cluster cannot be listed: ${describeFailure(list.failure)}`,
      );
    }
    return list.state === 'found' ? list.sets : [];
  });
  // Only the name counts. Another job may apply the same set to another namespace, by its own inputs or variables.
  const names = new Set([...sets, ...config.others].map(({ name }) => name));
  const left = members.filter(({ name }) => !names.has(name));
  const removed = await Promise.all(left.map(({ name, namespace }) => readRemoved(run, config, name, namespace)));
  const asAsked = (set: SetSettings): SetSettings => ({
    ...set,
    destroy: 'asked',
    prune: true,
    allowDelete: [...set.allowDelete, ...config.stepAllowDelete],
  });
  const isDestroy = sets.some(({ destroy }) => destroy);
  return {
    sets: isDestroy ? removed.flat().map(asAsked) : removed.flat(),
    notes: [...notes, ...describeStrays(run, members)],
  };
}

/** Throws if the input `sets` has a name that is neither in the file nor among the removed sets. */
function checkNames(run: Run, config: ConfigFile, { sets, notes }: RemovedSets): void {
  const known = [...run.settings.sets, ...config.others, ...sets].map(({ name }) => name);
  const unknown = config.namedRemoved.find(({ name }) => !known.includes(name));
  if (!unknown) return;
  const hint = nearestOrChoices(unknown.name, known);
  const caveat = notes.includes(PARTLY_SEARCHED) ? ` ${PARTLY_SEARCHED}` : '';
  throw new UserError(
    `\`${unknown.name}\` in the sets to run is not an enabled set of the file, and no removed set of that name was found.${hint}${caveat}`,
  );
}

/** A limited run has only those that it names. A destroy of all sets asks for these too. */
export async function findRemovedSets(run: Run): Promise<RemovedSets> {
  const { config } = run.settings;
  if (!config || (config.isLimited && config.namedRemoved.length === 0)) return { sets: [], notes: [] };
  const found = await findAll(run, config);
  checkNames(run, config, found);
  if (!config.isLimited) return found;
  const sets = found.sets.flatMap((set) => {
    const named = config.namedRemoved.find(({ name }) => name === set.name);
    return named ? { ...set, only: named.only, mask: named.mask, secrets: named.secrets } : [];
  });
  return { sets, notes: [] };
}

/** The names of the sets that the file lacks, and that an older run has made since `earlier`. A newer run's are its own. */
export async function findMissedRemovals(run: Run, earlier: RemovedSets): Promise<string[]> {
  const ownRun = run.host.provenance.run;
  if (ownRun === undefined) return [];
  const known = new Set(earlier.sets.map(({ name }) => name));
  const { sets } = await findRemovedSets(run);
  const missed = sets.filter(({ name }) => !known.has(name));
  const inventories = await Promise.all(
    missed.map((set) => readInventory(run.cluster, set.name, homeOf(set, run.connection))),
  );
  const areOlder = inventories.every(({ inventory }) => (inventory?.run ?? ownRun) < ownRun);
  return areOlder ? missed.map(({ name }) => name) : [];
}
