import { expect, test } from 'vitest';
import { runAction } from './action.ts';
import { cluster } from './cluster.ts';
import { startGitHub } from './github.ts';
import { startConnectProxy } from './proxy.ts';
import { workspace } from './workspace.ts';

test("the bundle, which leaves out the toolkit's own fetch, comments through a proxy", async () => {
  await using github = await startGitHub();
  await using proxy = await startConnectProxy(github.url, { credentials: 'runner:letmein' });
  // The toolkit never proxies a request to 127.0.0.1, and does not know this spelling of it.
  const host = `[::ffff:7f00:1]:${github.port}`;
  const { code, comment } = await runAction({
    cwd: workspace({ 'a.yaml': { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'proxied' } } }),
    inputs: {
      name: 'shop',
      path: 'a.yaml',
      namespace: await cluster.namespace(),
      kubeconfig: cluster.kubeconfigText(),
    },
    env: { GITHUB_API_URL: `http://${host}`, HTTP_PROXY: proxy.url },
    github,
  });
  expect({ code, comment }).toEqual({ code: 0, comment: expect.stringContaining('proxied') });
  expect(proxy.tunnels).toContain(host);
});
