import type { SetPlan } from '../plan-set.ts';
import type { Session } from '../session.ts';
import { commitsOfRun } from './commit-shas.ts';
import type { ReviewContext } from './review.ts';
import { shownRepositoriesOf } from './shown-images.ts';

/** What a pull request's review records of the run that planned it. */
export function reviewContextOf(session: Session, { plan, stored: { inventory } }: SetPlan): ReviewContext {
  const repositories = shownRepositoriesOf(session, plan);
  return {
    commits: commitsOfRun(session.host.provenance),
    deployed: inventory?.commit,
    manualApplies: inventory?.manualApplies?.map(({ id }) => id),
    repositories: repositories.length > 0 ? repositories : undefined,
  };
}
