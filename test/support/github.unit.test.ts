import { getOctokit } from '@actions/github';
import { expect, test } from 'vitest';
import { raiseEvent } from './event.ts';
import { BOT, COMMENT_LIMIT, startGitHub } from './github.ts';

const repo = { owner: 'acme', repo: 'shop' };

async function open(options = {}) {
  const github = await startGitHub(options);
  const octokit = getOctokit(github.token, { baseUrl: github.apiUrl });
  const issue = { ...repo, issue_number: github.currentPull().number };
  return Object.assign(github, {
    octokit,
    issue,
    post: (body) => octokit.rest.issues.createComment({ ...issue, body }),
  });
}

test.each([false, true])('pages comments and names the viewer (Enterprise Server: %s)', async (enterprise) => {
  await using github = await open({ enterprise });
  const { octokit, issue } = github;
  for (let index = 0; index < 201; index++) github.addComment(`${index}`);
  const comments = await octokit.paginate(octokit.rest.issues.listComments, { ...issue, per_page: 500 });
  expect([comments.length, comments.at(-1).body, github.requests.length]).toEqual([201, '200', 3]);
  expect(await octokit.graphql('query { viewer { login } }')).toEqual({ viewer: { login: BOT } });
  await expect(octokit.request('GET /user')).rejects.toMatchObject({ status: 403 });
});

test('refuses a long comment, a rate-limited one and a read-only token', async () => {
  await using github = await open();
  await github.post('x'.repeat(COMMENT_LIMIT));
  await expect(github.post('x'.repeat(COMMENT_LIMIT + 1))).rejects.toMatchObject({ status: 422 });
  github.fail({ status: 429, retryAfter: 2 });
  await expect(github.post('x')).rejects.toMatchObject({ status: 429, response: { headers: { 'retry-after': '2' } } });
  github.readOnly = true;
  await expect(github.post('x')).rejects.toMatchObject({ status: 403 });
  expect(github.comments).toHaveLength(1);
});

test('a push merges the open pull request, and the next one is new', async () => {
  await using github = await open();
  const { repos } = github.octokit.rest;
  const { payload } = raiseEvent(github, { event: 'push' });
  const pulls = await repos.listPullRequestsAssociatedWithCommit({ ...repo, commit_sha: payload.after });
  expect(pulls.data).toMatchObject([{ number: 1, merged_at: expect.any(String) }]);
  const compared = await repos.compareCommitsWithBasehead({
    ...repo,
    basehead: `${payload.after}...${payload.before}`,
  });
  expect(compared.data.status).toBe('behind');
  expect(raiseEvent(github, { event: 'pull_request' }).payload.number).toBe(2);
});
