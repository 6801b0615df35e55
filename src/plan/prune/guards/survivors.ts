import memoize from 'memoize';
import { isConversionFailure } from '../../../kube/http/reply.ts';
import { type FailedRead, objectIfFound, type ReadResult, readMany } from '../../../kube/read.ts';
import { groupOf, type Identity, identityOf, type KubeObject, keyOf } from '../../../model/object.ts';
import { isCustomGroup } from '../../../model/order.ts';
import { ownersOf } from '../../../model/references.ts';
import type { PlanContext } from '../../context.ts';
import { isLasting } from '../../hooks.ts';
import type { PeerObject } from '../../peers.ts';
import type { Target } from '../../target.ts';
import { type SharedReader, shareRead } from './shared-reads.ts';

/* The live objects that must outlive a deletion. The garbage collector would take those that the deleted object owns. */

export interface Survivors {
  /** Those without an owner may be left out. */
  readonly objects: readonly KubeObject[];
  /**
   * A 403 does not count, since with `only` or `sets` the identity may have no right to read the rest. Nor does a
   * conversion webhook that is down, which stops the garbage collector too.
   */
  readonly unread?: FailedRead;
}

function survivorsIn(reads: readonly ReadResult[]): Survivors {
  return {
    objects: reads.flatMap((read) => objectIfFound(read) ?? []).filter((object) => ownersOf(object).length > 0),
    unread: reads.find((read): read is FailedRead => read.state === 'failed' && !isConversionFailure(read.failure)),
  };
}

export function joinSurvivors(all: readonly Survivors[]): Survivors {
  return { objects: all.flatMap(({ objects }) => objects), unread: all.find(({ unread }) => unread)?.unread };
}

async function readMetadata({ cluster, discovery }: SharedReader, ids: readonly Identity[]): Promise<Survivors> {
  const addresses = ids.flatMap((id) => {
    const [resource] = discovery.serving(id);
    return resource ? [{ resource, namespace: id.namespace, name: id.name }] : [];
  });
  return survivorsIn(await Promise.all(readMany(cluster, addresses, 'metadata').values()));
}

/** An operator may make a custom resource the owner of any object, at any time. */
function hasCustomResource(toDelete: readonly KubeObject[]): boolean {
  return toDelete.some(({ apiVersion }) => isCustomGroup(groupOf(apiVersion)));
}

/** Returns a test for whether one of `toDelete` can own an object in a namespace. */
function reachOf(toDelete: readonly KubeObject[]): (namespace: string) => boolean {
  const namespaces = new Set(toDelete.map(({ metadata }) => metadata.namespace ?? ''));
  return (namespace) => namespaces.has('') || namespaces.has(namespace);
}

/** The set's objects within the reach of `toDelete`, whatever `only` says. The run writes only `written`. */
function membersOf(
  { targets, entries }: PlanContext,
  toDelete: readonly KubeObject[],
): { written: Target[]; others: Identity[] } {
  const isInReach = reachOf(toDelete);
  const lasting = [...targets.values()].filter((target) => !target.rules.hook || isLasting(target));
  const recorded = [...entries.values()].map(({ id }) => id);
  return {
    written: lasting.filter(({ id }) => isInReach(id.namespace)),
    others: recorded.filter((id) => isInReach(id.namespace) && !targets.has(keyOf(id))),
  };
}

/** Many resources may be re-created or rolled back at once, and they share a read. */
async function readOwnAgain(
  context: PlanContext,
  toDelete: readonly KubeObject[],
  leaving: ReadonlySet<string>,
): Promise<Survivors> {
  const namespaces = new Set(toDelete.map(({ metadata }) => metadata.namespace));
  const key = `of ${context.options.name} at ${context.home} in ${[...namespaces]}`;
  const { objects, unread } = await shareRead(context, key, () => {
    const { written, others } = membersOf(context, toDelete);
    return readMetadata(context, [...written.map(({ id }) => id), ...others]);
  });
  return { objects: objects.filter((object) => !leaving.has(keyOf(identityOf(object)))), unread };
}

/** The set's objects, except those with a key in `leaving`. */
export async function readOwnSurvivors(
  context: PlanContext & SharedReader,
  toDelete: readonly KubeObject[],
  leaving: ReadonlySet<string>,
): Promise<Survivors> {
  if (hasCustomResource(toDelete) && !context.isForPlan) return readOwnAgain(context, toDelete, leaving);
  const { written, others } = membersOf(context, toDelete);
  const [seen, rest] = await Promise.all([
    Promise.all(written.filter(({ key }) => !leaving.has(key)).map((target) => context.seen(target))),
    readMetadata(
      context,
      others.filter((id) => !leaving.has(keyOf(id))),
    ),
  ]);
  // An object's own plan deals with a failed read of it.
  return joinSurvivors([{ objects: survivorsIn(seen).objects }, rest]);
}

const groupByNamespace = memoize(
  (objects: ReadonlyMap<string, PeerObject>) =>
    Map.groupBy(
      objects.values().map(({ id }) => id),
      ({ namespace }) => namespace,
    ),
  { cache: new WeakMap() },
);

/** What the sets of the file render. One read serves all of their plans and applies. */
export async function readFileSurvivors(context: PlanContext, toDelete: readonly KubeObject[]): Promise<Survivors> {
  const rendered = hasCustomResource(toDelete) ? await context.peers.readRendered() : undefined;
  const isInReach = reachOf(toDelete);
  const groups = rendered?.ok
    ? [...groupByNamespace(rendered.value)].filter(([namespace]) => isInReach(namespace))
    : [];
  const reads = groups.map(([namespace, ids]) =>
    shareRead({ ...context, isForPlan: true }, `rendered in ${namespace}`, () => readMetadata(context, ids)),
  );
  return joinSurvivors(await Promise.all(reads));
}
