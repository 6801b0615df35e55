import { listNames } from '../../model/name-list.ts';
import type { SetResult } from '../../model/outcome.ts';
import { isChange } from '../../model/plan.ts';
import { UserError } from '../../model/user-error.ts';
import { findingsOf, type RunFindings } from '../findings.ts';
import { checkBehind } from '../gate/commit-order.ts';
import { checkCopiedPlan } from '../gate/copied-job.ts';
import { unforcedConflict } from '../gate/force.ts';
import { shownImagesOf } from '../gate/shown-images.ts';
import { suspensionIn } from '../gate/suspension.ts';
import type { SetPlan } from '../plan-set.ts';
import type { Run, Session } from '../session.ts';
import { planSets } from '../sets/plan-sets.ts';

/** A merge is another commit than its pull request, so it builds and deploys another tag. */
function mergeTagNotes(session: Session, { plan }: SetPlan): string[] {
  const { head, copyFor } = session.host.provenance;
  if (!head || copyFor !== undefined || session.settings.images.length === 0) return [];
  const names = new Set(shownImagesOf(session, plan).map(({ name }) => name));
  return [
    `The merge's tag will differ from this plan's where it builds ${listNames([...names]) || 'an image'} again. This review pins the repository, and not the tag.`,
  ];
}

async function resultOf(session: Session, planned: SetPlan): Promise<SetResult> {
  const { plan, stored } = planned;
  const behind = plan.objects.some(isChange) ? await checkBehind(session.run.host, stored.inventory) : undefined;
  const refusals = plan.objects.flatMap((object) => {
    const why = unforcedConflict(object);
    return why ? [{ message: `The apply would be refused: ${why}`, source: object.source }] : [];
  });
  const faults = [...plan.faults, ...refusals];
  const warnings = [...(behind ? [behind] : []), ...(plan.warnings ?? [])];
  const notes = [...mergeTagNotes(session, planned), ...plan.notes];
  return {
    command: 'plan',
    subject: session.subject,
    plan: { ...plan, faults, notes, warnings },
    suspension: suspensionIn(planned),
  };
}

export async function plan(run: Run): Promise<RunFindings> {
  const runPlan = await planSets(run, { trustsInventory: true, includesDueWork: true, isFinalCheck: false });
  const lastCheck = checkCopiedPlan(run, runPlan).then((copied) => {
    // Its plan is not shown, so that no merge can take it for a reviewed one.
    if (copied) throw new UserError(copied);
  });
  lastCheck.catch(() => undefined);
  return { ...(await findingsOf(runPlan, resultOf)), lastCheck };
}
