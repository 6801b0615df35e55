import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { expect, test } from 'vitest';
import { runAction } from '../support/action.ts';
import { cluster } from '../support/cluster.ts';
import { selfSign } from '../support/credentials.ts';
import { startGitHub } from '../support/github.ts';
import { listen } from '../support/loopback.ts';
import { configMap } from '../support/manifests.ts';
import { startConnectProxy } from '../support/proxy.ts';
import { scratch } from '../support/scratch.ts';
import { workspace } from '../support/workspace.ts';

/**
 * The toolkit never sends a request for 127.0.0.1 to a proxy. This is the same address, in a spelling that it does
 * send. Keep the capitals: Octokit takes `:ffff` for a parameter and removes it, which leaves an address that is not
 * loopback.
 */
const HOST = '[::FFFF:7F00:1]';

const namespace = await cluster.namespace();
const dir = scratch('github-tls');
await selfSign(dir, 'github', '-subj', '/CN=GitHub', '-addext', 'subjectAltName=IP:::ffff:127.0.0.1,DNS:localhost');

/** Serves the stand-in for GitHub over TLS. */
function addTls(github) {
  const identity = { cert: readFileSync(join(dir, 'github.crt')), key: readFileSync(join(dir, 'github.key')) };
  const forward = (client) => pipeline(client, connect(github.port, '127.0.0.1'), client, () => client.destroy());
  return listen(createServer(identity, forward));
}

function plan(github, env) {
  return runAction({
    cwd: workspace({ 'a.yaml': configMap('proxied') }),
    inputs: { name: 'shop', path: 'a.yaml', namespace, kubeconfig: cluster.kubeconfigText() },
    env: { NODE_EXTRA_CA_CERTS: join(dir, 'github.crt'), ...env },
    github,
  });
}

test('with no proxy, the bundle comments over TLS and reuses a connection', async () => {
  await using github = await startGitHub();
  await using secure = await addTls(github);
  const run = await plan(github, { GITHUB_API_URL: `https://localhost:${secure.port}` });
  expect(run.comment, run.log).toContain('proxied');
  expect(secure.connections()).toBeLessThan(github.requests.length);
});

test('a server whose certificate is not trusted gets no request', async () => {
  await using github = await startGitHub();
  await using secure = await addTls(github);
  const run = await plan(github, { GITHUB_API_URL: `https://localhost:${secure.port}`, NODE_EXTRA_CA_CERTS: '' });
  expect(run, run.log).toMatchObject({ code: 0, comment: undefined });
  expect(run.annotations).toContainEqual({ level: 'warning', message: expect.stringContaining('certificate') });
  expect(github.requests).toEqual([]);
});

test.each([
  ['https', 'HTTPS_PROXY'],
  ['https', 'https_proxy'],
  ['http', 'http_proxy'],
])('the bundle comments over %s through the proxy in %s, with its password', async (scheme, variable) => {
  await using github = await startGitHub();
  await using secure = await addTls(github);
  const { port } = scheme === 'https' ? secure : github;
  await using proxy = await startConnectProxy(`http://127.0.0.1:${port}`, { credentials: 'runner:letmein' });
  const run = await plan(github, { GITHUB_API_URL: `${scheme}://${HOST}:${port}`, [variable]: proxy.url });
  expect(run.comment, run.log).toContain('proxied');
  expect(new Set(proxy.tunnels)).toEqual(new Set([`${HOST.toLowerCase()}:${port}`]));
  expect(github.connections()).toBe(proxy.tunnels.length);
});

test('the bundle goes around the proxy for a host in NO_PROXY', async () => {
  await using github = await startGitHub();
  await using proxy = await startConnectProxy(github.url);
  const env = { GITHUB_API_URL: `http://${HOST}:${github.port}`, http_proxy: proxy.url, NO_PROXY: HOST };
  const run = await plan(github, env);
  expect(run.comment, run.log).toContain('proxied');
  expect(proxy.connections()).toBe(0);
});

test.each([
  ['refuses the password', (url) => url.replace('letmein', 'hunter2')],
  ['is of a kind that the toolkit lacks', (url) => url.replace('http:', 'socks5:').replace('letmein', 'hunter2')],
])('a proxy that %s costs the comment, and nothing else', async (_, change) => {
  await using github = await startGitHub();
  await using proxy = await startConnectProxy(github.url, { credentials: 'runner:letmein' });
  const run = await plan(github, { GITHUB_API_URL: `http://${HOST}:${github.port}`, http_proxy: change(proxy.url) });
  expect(run, run.log).toMatchObject({ code: 0, outputs: { created: '1' }, comment: undefined });
  expect(run.summary).toContain('proxied');
  expect(run.annotations).toContainEqual({ level: 'warning', message: expect.stringContaining('in the job summary') });
  expect(run.log).not.toContain('hunter2');
});
