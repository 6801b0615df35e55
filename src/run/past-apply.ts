import { UNFINISHED } from '../inventory/applies.ts';
import { containersOf } from '../model/containers.ts';
import { keyOf } from '../model/object.ts';
import { isChange } from '../model/plan.ts';
import { type Author, type PastApply, timestampOf } from '../model/status.ts';
import type { ExecutablePlan } from '../plan/executable-plan.ts';
import type { Host } from './host.ts';
import { maskerOf } from './masking.ts';
import type { SetPlan } from './plan-set.ts';
import type { Session } from './session.ts';

export async function readAuthor(host: Host): Promise<Author> {
  const { actor, commit, run } = host.provenance;
  return host.readAuthor?.() ?? { actor, commit, run };
}

/** The images of the objects that the plan writes. The new ones come first, since a long list is cut. */
function writtenImages({ objects, hooks }: ExecutablePlan): string[] {
  const written = [...objects, ...hooks.all].filter(({ plan }) => isChange(plan));
  const before = new Set(written.flatMap(({ live }) => (live ? containersOf(live) : [])).map(({ image }) => image));
  const after = new Set(written.flatMap(({ target }) => containersOf(target.body)).map(({ image }) => image));
  return [...after.difference(before), ...after.intersection(before)];
}

/** An object that only goes from one set to another counts too, also if that is by a rename. */
function countChanges({ plan, executable }: SetPlan): number {
  const changed = plan.objects.filter((object) => isChange(object) || object.movesTo || object.movesFrom);
  const renamed = plan.renamedFrom?.length ? executable.objects.filter(({ write }) => write) : [];
  return new Set([...changed, ...renamed.map(({ target }) => target)].map(({ id }) => keyOf(id))).size;
}

/** The entry in the set's history with which an apply begins. */
export async function openPastApply(session: Session, planned: SetPlan): Promise<PastApply> {
  const { run, host, settings, cluster } = session;
  const images = writtenImages(planned.executable).map((image) => maskerOf(run).image(image));
  return {
    ...(await readAuthor(host)),
    time: timestampOf(cluster.now()),
    result: UNFINISHED,
    changes: countChanges(planned),
    images: [...new Set(images)],
    destroy: settings.destroy !== undefined || undefined,
    limited: settings.only.length > 0 || undefined,
  };
}
