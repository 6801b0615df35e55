import { readFileSync } from 'node:fs';
import { dig, textAt } from '../model/json.ts';
import type { Provenance } from '../model/settings.ts';

export type Env = Readonly<Record<string, string | undefined>>;

export interface Pull {
  readonly number: number;
  /** The branch's last commit. `GITHUB_SHA` is GitHub's test merge instead. */
  readonly head: string;
}

/** What started the workflow, cut down to what Fieldwise acts on. */
export interface Event {
  readonly name: string;
  readonly provenance: Provenance;
  readonly apiUrl?: string;
  /** The repository's page. */
  readonly url: string;
  /** Absent for a tag. */
  readonly branch?: string;
  readonly defaultBranch?: string;
  readonly pull?: Pull & { readonly state: 'open' | 'just-merged' | 'closed'; readonly base?: string };
  /** A push that deleted its ref. */
  readonly deleted: boolean;
  /** The pushed commit looks like a pull request's merge. */
  readonly likelyMerge: boolean;
  /** The code comes from another repository, or from one that cannot be told. */
  readonly fork: boolean;
  readonly dependabot: boolean;
}

function pullOf(payload: unknown): Event['pull'] {
  const pull = dig(payload, 'pull_request');
  const number = dig(pull, 'number') ?? dig(payload, 'number');
  if (!pull || typeof number !== 'number') return undefined;
  const closing = textAt(payload, 'action') === 'closed';
  const closed = closing || textAt(pull, 'state') === 'closed';
  const state = closing && dig(pull, 'merged') === true ? 'just-merged' : closed ? 'closed' : 'open';
  return { number, head: textAt(pull, 'head', 'sha') ?? '', base: textAt(pull, 'base', 'ref'), state };
}

/** The payload's own `fork` flag will not do: it is also true for a branch of a repository that is itself a fork. */
function isFork(payload: unknown, repository: string | undefined): boolean {
  const [pull, run] = [dig(payload, 'pull_request'), dig(payload, 'workflow_run')];
  const origin = textAt(pull, 'head', 'repo', 'full_name') ?? textAt(run, 'head_repository', 'full_name');
  return Boolean(pull ?? run) && origin?.toLowerCase() !== (repository ?? '').toLowerCase();
}

export function eventOf(env: Env, payload: unknown): Event {
  const repository = env.GITHUB_REPOSITORY || undefined;
  const ref = env.GITHUB_REF || textAt(payload, 'ref') || '';
  const subject = textAt(payload, 'head_commit', 'message')?.split('\n')[0] ?? '';
  return {
    name: env.GITHUB_EVENT_NAME ?? '',
    provenance: {
      repository,
      repositoryId: env.GITHUB_REPOSITORY_ID || undefined,
      commit: env.GITHUB_SHA || undefined,
      run: Number(env.GITHUB_RUN_ID) || undefined,
    },
    apiUrl: env.GITHUB_API_URL || undefined,
    url: `${env.GITHUB_SERVER_URL || 'https://github.com'}/${repository}`,
    branch: /^refs\/heads\/(.+)/.exec(ref)?.[1],
    defaultBranch: textAt(payload, 'repository', 'default_branch'),
    pull: pullOf(payload),
    deleted: dig(payload, 'deleted') === true,
    likelyMerge:
      textAt(payload, 'head_commit', 'committer', 'username') === 'web-flow' ||
      /^Merge pull request #\d+|\(#\d+\)$/.test(subject),
    fork: isFork(payload, textAt(payload, 'repository', 'full_name') ?? repository),
    dependabot:
      env.GITHUB_ACTOR === 'dependabot[bot]' || textAt(payload, 'pull_request', 'user', 'login') === 'dependabot[bot]',
  };
}

/** Reads the runner's variables directly: loading the toolkit first would hold up the connection to the cluster. */
export function readEvent(env: Env): Event {
  return eventOf(env, env.GITHUB_EVENT_PATH ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, 'utf8')) : {});
}

export function runUrl({ url, provenance }: Event): string | undefined {
  return provenance.run === undefined ? undefined : `${url}/actions/runs/${provenance.run}`;
}

export function commitLink({ url }: Event, sha: string | undefined): { sha: string; url: string } | undefined {
  return sha ? { sha, url: `${url}/commit/${sha}` } : undefined;
}
