import type { Cluster } from '../kube/cluster.ts';
import type { Failure } from '../kube/reply.ts';
import { decodeFields } from '../model/fieldset.ts';
import { equal } from '../model/json.ts';
import type { KubeObject, ManagedFields } from '../model/object.ts';
import { entriesOf, losses } from '../model/ownership.ts';
import { type Path, printPath, printServerPath, startsWith, valueAt } from '../model/path.ts';
import type { Conflict } from '../model/plan.ts';
import type { Intent } from './intent.ts';
import type { Target } from './target.ts';

function conflictOf(
  owner: Partial<ManagedFields> & { manager: string },
  path: Path,
  live: KubeObject,
  after: KubeObject,
): Conflict {
  const { manager, operation, subresource, time } = owner;
  return { path, manager, operation, subresource, time, before: valueAt(live, path), after: valueAt(after, path) };
}

/**
 * The fields that the apply takes from other managers. The unforced dry run is the authority, but it is needed only
 * if someone loses something in the forced one's answer, or if that cannot tell.
 */
export async function conflictsOf(
  cluster: Cluster,
  target: Target,
  live: KubeObject,
  { body, others, predecessors, seized }: Intent,
  result: KubeObject | undefined,
  after: KubeObject,
): Promise<Conflict[] | Failure> {
  const owned = (entry: ManagedFields): { entry: ManagedFields; path: Path }[] =>
    [...decodeFields(entry.fieldsV1)].map((path) => ({ entry, path }));
  const unrecorded = entriesOf(live).length === 0;
  if (!unrecorded && (result ? losses(others, result) : others).length === 0) return [];

  const reply = await cluster.dry.apply(target.address, body, { force: false });
  if (!reply.ok && (reply.status === 0 || reply.status === 429 || reply.uncertain) && reply.status !== 409)
    return reply;
  const candidates = Map.groupBy([...others, ...entriesOf(after)].flatMap(owned), ({ path }) => printServerPath(path));
  const refused = (reply.ok ? [] : reply.causes).flatMap(({ reason, message, field }) => {
    const quoted = reason === 'FieldManagerConflict' && /"(?:[^"\\]|\\.)*"/.exec(message)?.[0];
    if (!quoted) return [];
    const manager = quoted.slice(1, -1).replace(/\\(.)/g, '$1');
    const found = candidates.get(field) ?? [];
    const owner = found.find(({ entry }) => entry.manager === manager && others.includes(entry))?.entry;
    if (!owner && predecessors.some((entry) => entry.manager === manager)) return [];
    return [conflictOf(owner ?? { manager }, found[0]?.path ?? field.slice(1).split('.'), live, after)];
  });
  const taken = others
    .flatMap(owned)
    .filter(({ path }) => seized.some((field) => startsWith(path, field)))
    .map(({ entry, path }) => conflictOf(entry, path, live, after));
  // The server also objects to "0.5" over "500m", which takes nothing from anyone.
  const real = [...refused, ...taken].filter(
    (found) => found.before === undefined || !equal(found.before, found.after),
  );
  return [...new Map(real.map((found) => [`${found.manager} ${printPath(found.path)}`, found])).values()];
}

/** Other managers' data that goes with a list item that the manifest drops. The server calls that no conflict. */
export function collateralOf(
  live: KubeObject,
  result: KubeObject,
  others: readonly ManagedFields[],
  conflicts: readonly Conflict[],
): string[] {
  const gone = losses(others, result).filter(
    ({ path }) =>
      valueAt(live, path) !== undefined &&
      valueAt(result, path) === undefined &&
      !conflicts.some((conflict) => startsWith(path, conflict.path)),
  );
  return [...Map.groupBy(gone, ({ entry }) => entry.manager)].map(([manager, lost]) => {
    const outermost = lost.filter(
      ({ path }) => !lost.some((other) => other.path !== path && startsWith(path, other.path)),
    );
    return `This also removes what ${manager} set: ${outermost.map(({ path }) => printPath(path)).join(', ')}.`;
  });
}
