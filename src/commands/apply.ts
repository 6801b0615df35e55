import { execute } from '../apply/executor.ts';
import { writable } from '../kube/cluster.ts';
import { awaitUnlocked, isLocked } from '../kube/lock.ts';
import { superseded } from '../model/inventory.ts';
import type { Result } from '../model/outcome.ts';
import { isChange, type ObjectPlan, type Plan } from '../model/plan.ts';
import { Stop } from '../model/stop.ts';
import type { Blueprint } from '../plan/planner.ts';
import { redact, scrubber } from '../report/redact.ts';
import { type Review, reviewOf, unreviewed } from '../report/review.ts';
import { plural } from '../report/text.ts';
import { unforcedConflict } from './plan.ts';
import type { Session } from './session.ts';

const NOT_REVIEWED =
  "It would do what its pull request's plan did not show, and require-review is on. Review this plan, then dispatch the workflow to apply it.";

/** What a merge would do that its reviewers were not shown. Nothing else is held to a review. */
function unshown({ host, settings, subject }: Session, review: Review | undefined, plan: Plan): string[] {
  if (!host.review || !plan.objects.some(isChange)) return [];
  if (!review) return settings.requireReview ? ['No plan of this commit was found in a pull request.'] : [];
  return unreviewed(redact({ command: 'apply', subject, plan }, settings.mask), review);
}

function refusalsOf({ host, settings }: Session, { plan, grounds }: Blueprint, notShown: readonly string[]): string[] {
  const broken = plan.faults.length > 0 || plan.objects.some(({ action }) => action === 'error');
  return [
    superseded(grounds.stored.inventory, host.provenance),
    broken ? 'The plan has errors.' : undefined,
    ...plan.objects.map(unforcedConflict),
    settings.requireReview && notShown.length > 0 ? NOT_REVIEWED : undefined,
  ].filter((reason) => reason !== undefined);
}

async function attempt(
  session: Session,
  blueprint: Blueprint,
  review: Review | undefined,
): Promise<Result | undefined> {
  const { settings, host, subject, client, timing } = session;
  const { plan } = blueprint;
  const notShown = unshown(session, review, plan);
  const reasons = refusalsOf(session, blueprint, notShown);
  const scrub = scrubber(plan.witnessed, settings.mask);
  const objection = (object: ObjectPlan, earlier: ObjectPlan): string | undefined => {
    // What it was going to do has been judged already, so only what goes beyond that is new.
    const judged =
      host.review &&
      reviewOf(redact({ command: 'apply', subject, plan: { ...plan, objects: [earlier] } }, settings.mask));
    const late = unshown(session, judged, { ...plan, objects: [object] });
    notShown.push(...late.filter((sentence) => !notShown.includes(sentence)));
    return unforcedConflict(object) ?? (settings.requireReview && late.length > 0 ? NOT_REVIEWED : undefined);
  };
  const outcome =
    reasons.length > 0
      ? ({ status: 'refused', reasons, objects: [] } as const)
      : await execute({
          ...{ settings, blueprint, objection, signal: host.signal, provenance: host.provenance, lease: timing.lease },
          connect: (manner) => writable(client, blueprint.scene.cluster.manager, manner),
          progress: (line) => host.progress(scrub(line)),
          tally: (doing, objects) => objects > 0 && host.progress(`${doing} ${plural(objects, 'object')}`),
        });
  return outcome && { command: 'apply', subject, plan, outcome: { ...outcome, unreviewed: notShown } };
}

/** Plans, judges, and only then locks. A plan made while another run was writing is made again after it. */
export async function apply(session: Session): Promise<Result> {
  const { settings, host, subject, timing } = session;
  const deadline = Date.now() + settings.timeout + 2 * timing.lease;
  const reviewing = host.review?.(subject);
  while (Date.now() < deadline) {
    const [blueprint, review] = await Promise.all([session.plan(), reviewing]);
    const { cluster } = blueprint.scene;
    const { stored } = blueprint.grounds;
    if (isLocked(cluster, stored) && !superseded(stored.inventory, host.provenance)) {
      host.progress('Another run is applying this set. Waiting for it to end.');
      await awaitUnlocked(cluster, stored, deadline, host.signal);
      continue;
    }
    const result = await attempt(session, blueprint, review);
    if (result) return result;
  }
  throw new Stop('Another run has held the lock on this set for longer than timeout. Run this one again once it ends.');
}
