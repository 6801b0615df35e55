import type { ObjectReport } from '../../mask/mask.ts';
import { nameOf } from '../../model/object.ts';
import type { SetResult } from '../../model/outcome.ts';
import { isChange, type ObjectPlan } from '../../model/plan.ts';
import type { ManualApply } from '../../model/settings.ts';
import { plural } from '../../report/text.ts';
import type { SetPlan } from '../plan-set.ts';
import { identifyRun, type Session } from '../session.ts';
import { commitsOfRun, isCommitSha, shortSha } from './commit-shas.ts';
import { FIRST_RELEASE_HINT } from './first-release.ts';
import type { Reviews } from './history.ts';
import { type Baseline, overwrites } from './manual-applies.ts';
import { newTagsOf } from './new-tags.ts';
import { maskPlan, type PlanViews, viewsOf } from './plan-views.ts';
import { type Review, reviewOf } from './review.ts';
import { confirms } from './trailer.ts';
import { findUnreviewed, type Tolerance, type UnreviewedObject } from './unreviewed.ts';

/** What people have agreed to since the last apply. */
interface Approvals {
  readonly baseline: Baseline;
  readonly reviews: readonly Review[];
  readonly ownPull?: Reviews['ownPull'];
  /** A commit has the set's trailer. */
  readonly confirmed: boolean;
  /** Sentences about what could not be read, or does not count. */
  readonly gaps: readonly string[];
}

/** The result of comparing an apply with its review. */
export interface ReviewVerdict {
  /** Empty if it may go ahead. */
  readonly refusals: readonly string[];
  /** What no reviewed plan showed, one sentence each. */
  readonly unreviewed: readonly string[];
  /** The objects in which it undoes a change that did not come from the branch, where no comment showed that. */
  readonly reverted: readonly string[];
  /** The commit that a person went back to, if it undoes that. */
  readonly undoneRollback?: string;
}

/** Compares an apply with what people have agreed to. */
export interface Reviewer {
  checkPlan(): ReviewVerdict;
  /** For an object whose plan has changed during the apply. Its earlier plan has been checked already. */
  checkChangedObject(object: ObjectPlan, earlier: ObjectPlan): ReviewVerdict;
}

export const APPROVED: ReviewVerdict = { refusals: [], unreviewed: [], reverted: [] };

const NOTHING: Reviews = { items: [], gaps: [] };
const NO_REVIEW = 'No plan of this commit was found in a pull request.';
const SPENT = 'this commit was applied before, and someone has since applied other values by hand.';
const MOST_CAUSES = 3;
const MOST_REVERTED = 5;

function needsReview(object: Pick<ObjectPlan, 'action' | 'needsReview'>): boolean {
  return isChange(object) && object.needsReview !== undefined;
}

/** Whether applying the object undoes a change that was made in the cluster. */
function revertsCluster({ cause, conflicts }: Pick<ObjectPlan, 'cause' | 'conflicts'>): boolean {
  return cause === 'drift' || conflicts.length > 0;
}

function mayRevert(object: ObjectPlan, { manualApplies }: Baseline): boolean {
  const paths = object.fields.map(({ path }) => path);
  return revertsCluster(object) || manualApplies.some((manual) => overwrites(manual, object, paths));
}

/** Asks GitHub for no more than this plan depends on. */
async function readApprovals(session: Session, plan: SetPlan['plan'], baseline: Baseline): Promise<Approvals> {
  const { settings, host } = session;
  const { since, rollback } = baseline;
  const changed = plan.objects.filter(isChange);
  const none = { baseline, reviews: [], confirmed: false, gaps: [] };
  if (!host.history || changed.length === 0) return none;
  // This very commit was applied and then rolled back, so even its own pull request is no review any more.
  if (rollback && since === host.provenance.commit) return none;

  const isRisky = changed.some(needsReview);
  const messages = await host.history.messages(since, { needed: isRisky });
  const confirmed = messages.items.some(({ message }) => confirms(message, settings.name));
  const isUnconfirmed = isRisky && !confirmed;
  const needed = session.run.settings.requireReview || isUnconfirmed;
  const isWanted = needed || host.history.comments || changed.some((object) => mayRevert(object, baseline));
  const set = session.run.settings.config && settings.name;
  const reviews = isWanted ? await host.history.reviews(await identifyRun(session), since, { needed }, set) : NOTHING;
  const gaps = [...(isUnconfirmed ? messages : NOTHING).gaps, ...reviews.gaps];
  return { baseline, reviews: reviews.items, ownPull: reviews.ownPull, confirmed, gaps: [...new Set(gaps)] };
}

/**
 * A checksum covers content that the plan may not list, so it changes with whatever else was merged, and with the
 * commit's SHA. Where neither can be the cause, it must be the one that was reviewed.
 */
function toleranceOf(
  { settings, host }: Session,
  plan: SetPlan['plan'],
  { reviews, ownPull, baseline }: Approvals,
): Tolerance {
  // The SHA names the code that is deployed, so it may stand for another only if this commit was reviewed itself.
  const commits = ownPull === 'reviewed' ? commitsOfRun(host.provenance) : [];
  const isOnlyMerge = reviews.length === 1 && reviews[0]?.deployed === baseline.since;
  const inputs = [settings.set, settings.setString, settings.vars];
  const rendered = JSON.stringify([inputs, plan.objects.map(({ fields }) => fields.map(({ after }) => after))]);
  return { commits, anyChecksum: !isOnlyMerge || commits.some((commit) => rendered.includes(shortSha(commit))) };
}

/** Only a plan that was made after a manual apply can have shown it being overwritten. */
function findOverwritten(
  views: PlanViews,
  manual: ManualApply,
  reviews: readonly Review[],
  tolerance: Tolerance,
): ObjectReport[] {
  const later = reviews.filter(({ manualApplies }) => manualApplies?.includes(manual.id));
  const tags = tolerance.tags && { ...tolerance.tags, mustBeShown: true };
  return findUnreviewed(views, later, { ...tolerance, tags }).flatMap(({ object, changes }) => {
    const unmasked = views.unmasked(object);
    const missing = new Set(changes.map(({ field }) => field));
    const paths = unmasked.fields.filter((_, index) => missing.has(object.fields[index])).map(({ path }) => path);
    return overwrites(manual, unmasked, paths) ? [object] : [];
  });
}

/** A dispatch does not force by default, so the advice must say when it has to. */
function dispatchAdvice({ objects }: SetPlan['plan']): string {
  const advice = 'start the workflow by hand (workflow_dispatch), which needs no review';
  if (objects.every(({ conflicts }) => conflicts.length === 0)) return advice;
  return `${advice}, and tick "force" there (force-conflicts) to take the fields that other managers own`;
}

function riskRefusal(set: string, risky: readonly UnreviewedObject[], dispatch: string): string {
  const causes = [...new Set(risky.map(({ object }) => object.needsReview))];
  const rest = causes.length - MOST_CAUSES;
  return [
    `No reviewed plan showed what this apply would do to ${plural(risky.length, 'object')}, and that needs a review.`,
    ...causes.slice(0, MOST_CAUSES),
    ...(rest > 0 ? [`There ${rest === 1 ? 'is' : 'are'} ${rest} more.`] : []),
    `If it is meant, push a commit whose message has the line "Fieldwise-Confirm: ${set}" (an empty commit will do), or ${dispatch}.`,
  ].join(' ');
}

function reviewRefusal(dispatch: string): string {
  return `It would do what no pull request's plan showed, and require-review is on. Review this plan. Then ${dispatch}, or merge a pull request whose comment shows it.`;
}

/** What may explain a refusal. */
function hintsOf({ baseline: { rollback }, reviews, gaps }: Approvals): string[] {
  const hints = [...gaps];
  if (rollback) {
    hints.push(
      `Someone went back to commit ${shortSha(rollback)}. The reviews and trailers that were applied before that rollback no longer count.`,
    );
  }
  if (reviews.some(({ exact }) => !exact)) hints.push(FIRST_RELEASE_HINT);
  return hints;
}

/** `planned` is absent where `plan` is not the whole of it. */
function checkApprovals(
  session: Session,
  plan: SetPlan['plan'],
  approvals: Approvals,
  planned?: SetPlan,
): ReviewVerdict {
  const { reviews, confirmed, baseline } = approvals;
  const { requireReview } = session.run.settings;
  const { provenance } = session.host;
  const hasReview = reviews.length > 0;
  const mustCheck = (object: ObjectPlan): boolean =>
    isChange(object) && (requireReview || hasReview || needsReview(object) || mayRevert(object, baseline));
  if (!plan.objects.some(mustCheck)) return APPROVED;

  const views = viewsOf(session, plan, planned);
  // A direct push brings a new image too, but nobody has reviewed its code.
  const tags = approvals.ownPull ? newTagsOf(session, plan, planned) : undefined;
  const deployed = [planned?.stored.inventory?.commit, baseline.since].filter(isCommitSha);
  const tolerance = { ...toleranceOf(session, plan, approvals), tags, deployed };
  const unreviewed = findUnreviewed(views, reviews, tolerance);
  const overwrittenBy = (manualApplies: readonly ManualApply[]): ObjectReport[] =>
    manualApplies.flatMap((manual) => findOverwritten(views, manual, reviews, tolerance));
  const overwritten = overwrittenBy(baseline.manualApplies);
  // This commit has been applied before, and a person has undone a part of it since. Its review of that part is spent.
  const spent = overwrittenBy(baseline.manualApplies.filter(({ replaced }) => replaced === provenance.commit));
  const risky = confirmed ? [] : unreviewed.filter(({ object }) => needsReview(object));
  const dispatch = dispatchAdvice(plan);
  const refusals = [
    ...(risky.length > 0 ? [riskRefusal(session.settings.name, risky, dispatch)] : []),
    ...(requireReview && unreviewed.length + spent.length > 0 ? [reviewRefusal(dispatch)] : []),
  ];

  const undone = unreviewed
    .filter(({ object, changes }) => object.cause === 'drift' || changes.some(({ type }) => type === 'takeover'))
    .map(({ object }) => object);
  const reverted = new Set([...undone, ...overwritten]);
  // With no review at all, listing every object would only repeat the plan.
  const listed = unreviewed.filter(({ object }) => hasReview || reverted.has(object) || needsReview(object));
  return {
    refusals: refusals.length > 0 ? [...refusals, ...hintsOf(approvals)] : [],
    unreviewed: [
      ...(!hasReview && requireReview && unreviewed.length > 0 ? [NO_REVIEW] : []),
      ...listed.map(({ sentence }) => sentence),
      ...(hasReview ? spent : []).map(({ id }) => `${nameOf(id)}: ${SPENT}`),
    ],
    reverted: [...reverted].map(({ id }) => nameOf(id)),
    undoneRollback: overwritten.length > 0 ? baseline.rollback : undefined,
  };
}

function checkChangedObject(
  session: Session,
  plan: SetPlan['plan'],
  approvals: Approvals,
  { object, earlier }: { readonly object: ObjectPlan; readonly earlier: ObjectPlan },
): ReviewVerdict {
  const checked = reviewOf(maskPlan(session, { ...plan, objects: [earlier] }), {
    commits: [...commitsOfRun(session.host.provenance), ...approvals.reviews.flatMap(({ commits = [] }) => commits)],
    manualApplies: approvals.baseline.manualApplies.map(({ id }) => id),
  });
  const reviews = [...approvals.reviews, checked];
  return checkApprovals(session, { ...plan, objects: [object] }, { ...approvals, reviews });
}

/** Holds an automatic apply to the comments and trailers since the last one. */
export async function openApprovals(session: Session, planned: SetPlan, baseline: Baseline): Promise<Reviewer> {
  const { plan } = planned;
  const approvals = await readApprovals(session, plan, baseline);
  return {
    checkPlan: () => checkApprovals(session, plan, approvals, planned),
    checkChangedObject: (object, earlier) => checkChangedObject(session, plan, approvals, { object, earlier }),
  };
}

function revertWarning(reverted: readonly string[], undoneRollback: string | undefined): string {
  const more = reverted.length > MOST_REVERTED ? `, and ${reverted.length - MOST_REVERTED} more` : '';
  const names = reverted.slice(0, MOST_REVERTED).join(', ') + more;
  if (undoneRollback) {
    return `This apply undoes the rollback to commit ${shortSha(undoneRollback)}, and no comment showed that: ${names}. If the rollback must stay, revert the later commits on the branch.`;
  }
  return `This apply reverts changes that were made in the cluster or applied by hand, and that no comment showed: ${names}. If one was a fix that must stay, put it into the manifests.`;
}

/** Adds the warning that an apply undid something that no comment showed. */
export function withRevertWarning(result: SetResult): SetResult {
  const { plan, outcome } = result;
  if (!outcome?.reverted?.length || ['refused', 'skipped', 'rolled-back'].includes(outcome.status)) return result;
  const warning = revertWarning(outcome.reverted, outcome.undoneRollback);
  return { ...result, plan: { ...plan, warnings: [warning, ...(plan.warnings ?? [])] } };
}
