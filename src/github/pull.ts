import type { Client } from './client.ts';
import type { Event, Pull } from './event.ts';

/** GitHub can take a moment to link a merge commit to its pull request. */
const DELAYS = [500, 1000, 2000];

/** The event's pull request, or the one whose merge it pushed. Only a `patient` search waits for one to appear. */
export async function findPull(client: Client, event: Event, patient: boolean): Promise<Pull | undefined> {
  const { commit } = event.provenance;
  if (event.pull || !commit || !event.branch) return event.pull;
  for (const delay of [0, ...(patient ? DELAYS : [])]) {
    if (delay > 0) await client.pause(delay);
    const { data } = await client.persist(() =>
      client.octokit.rest.repos.listPullRequestsAssociatedWithCommit({
        ...client.repo,
        commit_sha: commit,
        per_page: 100,
      }),
    );
    const merged = data.filter((pull) => pull.merged_at && pull.base.ref === event.branch);
    const found = merged.find((pull) => pull.merge_commit_sha === commit) ?? merged[0];
    if (found) return { number: found.number, head: found.head.sha };
  }
  return undefined;
}

/** Whether the pull request is known to have had a push since `head`. */
export async function hasMoved({ octokit, repo }: Client, { number, head }: Pull): Promise<boolean> {
  try {
    return (await octokit.rest.pulls.get({ ...repo, pull_number: number })).data.head.sha !== head;
  } catch {
    return false;
  }
}
