import { containersOf, withImages } from '../../model/containers.ts';
import { runsToAnEnd } from '../../model/hook.ts';
import { type ImageReference, parseImageRules, splitImage } from '../../model/image.ts';
import { type Target, targetDigest } from '../../plan/target.ts';
import { isTagChange } from '../../report/review/image-tags.ts';
import type { SetPlan } from '../plan-set.ts';
import type { Session } from '../session.ts';
import { shownRepositoriesOf } from './shown-images.ts';

/*
 * A merge builds an image that no pull request had. A plan with the live tag shows neither the new tag nor the hooks and
 * Jobs that it makes run again.
 */

export interface NewTags {
  /** Those that the input `images` names, as the masked plan has them. */
  readonly repositories: readonly string[];
  /** The keys of the hooks and Jobs that run again because of a new tag, and are otherwise as last applied. */
  readonly reruns: ReadonlySet<string>;
  /** A new tag passes only where a review showed that tag changing. */
  readonly mustBeShown?: boolean;
}

/** The digest that a manifest had at the last apply, if only its tags have changed since. */
function formerDigest(
  { key, body, rules, autoscaler }: Target,
  { executable, stored }: SetPlan,
  live: readonly ImageReference[],
): string {
  const former = withImages(body, ({ place, image }) => {
    const { name, repository } = splitImage(image);
    if (!executable.record.images?.[key]?.[place]) return undefined;
    const recorded = stored.inventory?.images?.[key]?.[place];
    // An apply that had no `images` recorded none. It most likely gave this container the tag that the set runs.
    const candidates = recorded ? [splitImage(recorded.image)] : live;
    const found = candidates.find((candidate) => candidate.repository === repository);
    return found && name + found.version;
  });
  return targetDigest(former, rules, autoscaler);
}

function findReruns(planned: SetPlan, repositories: readonly string[]): Set<string> {
  const { objects, hooks, record } = planned.executable;
  const { inventory } = planned.stored;
  const liveImages = objects
    .flatMap(({ live }) => (live ? containersOf(live) : []))
    .map(({ image }) => splitImage(image));
  const differsInTags = (target: Target, recorded: string | undefined): boolean =>
    target.digest !== recorded && formerDigest(target, planned, liveImages) === recorded;

  // A Job that deleted itself when it ended is created anew.
  const jobs = objects.filter(
    ({ plan, target }) =>
      plan.action === 'create' &&
      runsToAnEnd(target.id) &&
      differsInTags(target, inventory?.entries.get(target.key)?.body),
  );
  const hasNewTag = objects.some(({ plan }) => plan.fields.some((field) => isTagChange(field, repositories)));
  const hasSameCharts = record.charts !== undefined && record.charts === inventory?.charts;
  // Any change of the set runs all hooks. One with random fields has no lasting digest, so its chart stands for it.
  const isAsBefore = ({ key, digest, random }: Target): boolean =>
    random?.length ? hasSameCharts : digest === inventory?.hooks[key];
  const running = hooks.all.filter(({ plan }) => plan.action === 'hook');
  const retagged = running.filter(({ target }) => differsInTags(target, inventory?.hooks[target.key]));
  const isDue = hasNewTag || jobs.length + retagged.length > 0;
  const following = isDue ? running.filter(({ target }) => isAsBefore(target)) : [];
  return new Set([...jobs, ...retagged, ...following].map(({ target }) => target.key));
}

/** Nothing if the run has no `images`. `planned` is absent where one object is checked by itself. */
export function newTagsOf(session: Session, plan: SetPlan['plan'], planned: SetPlan | undefined): NewTags | undefined {
  const repositories = parseImageRules(session.settings.images).rules.map(({ to }) => to.repository);
  if (repositories.length === 0) return undefined;
  const reruns = planned ? findReruns(planned, repositories) : new Set<string>();
  return { repositories: shownRepositoriesOf(session, plan), reruns };
}
