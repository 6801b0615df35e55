import memoize from 'memoize';
import { isConversionFailure } from '../../../kube/http/reply.ts';
import { type FailedRead, objectIfFound, type ReadResult, readMany } from '../../../kube/read.ts';
import { groupOf, type Identity, type KubeObject, keyOf } from '../../../model/object.ts';
import { isCustomGroup } from '../../../model/order.ts';
import type { PlanContext } from '../../context.ts';
import { isLasting } from '../../hooks.ts';
import type { PeerObject } from '../../peers.ts';
import { type SharedReader, shareRead } from './shared-reads.ts';

/* The live objects that must outlive a deletion. The garbage collector would take those that the deleted object owns. */

export interface Survivors {
  readonly objects: readonly KubeObject[];
  /**
   * A 403 does not count, since with `only` or `sets` the identity may have no right to read the rest. Nor does a
   * conversion webhook that is down, which stops the garbage collector too.
   */
  readonly unread?: FailedRead;
}

function survivorsIn(reads: readonly ReadResult[]): Survivors {
  return {
    objects: reads.flatMap((read) => objectIfFound(read) ?? []),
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

/** The set's objects, whatever `only` says, except those with a key in `leaving`. */
export async function readOwnSurvivors(
  context: PlanContext & SharedReader,
  toDelete: readonly KubeObject[],
  leaving: ReadonlySet<string>,
): Promise<Survivors> {
  const isInReach = reachOf(toDelete);
  const counts = (id: Identity): boolean => isInReach(id.namespace) && !leaving.has(keyOf(id));
  const { targets, entries } = context;
  const members = [...targets.values()].filter((target) => !target.rules.hook || isLasting(target));
  const written = members.filter(({ id }) => counts(id));
  const others = [...entries.values()].filter(({ id }) => !targets.has(keyOf(id)) && counts(id));
  const idsOf = (objects: readonly { id: Identity }[]): Identity[] => objects.map(({ id }) => id);
  if (hasCustomResource(toDelete) && !context.isForPlan) return readMetadata(context, idsOf([...written, ...others]));
  const [seen, rest] = await Promise.all([
    Promise.all(written.map((target) => context.seen(target))),
    readMetadata(context, idsOf(others)),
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
