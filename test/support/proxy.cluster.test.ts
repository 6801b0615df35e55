import { expect, test } from 'vitest';
import { cluster } from './cluster.ts';
import { type Fault, startConnectProxy, startDelayProxy, startFaultProxy, startSocksProxy } from './proxy.ts';

const kubectl = (options: object, ...args: string[]) =>
  cluster.kubectl(args, { env: { KUBECONFIG: cluster.kubeconfig('admin', options) } });

test.each([
  ['CONNECT', startConnectProxy],
  ['SOCKS5', startSocksProxy],
])('kubectl reaches the server through the %s proxy', async (_, start) => {
  await using proxy = await start(cluster.server);
  expect(await kubectl({ cluster: { 'proxy-url': proxy.url } }, 'get', '--raw', '/livez')).toBe('ok');
  expect(proxy.tunnels).toEqual([new URL(cluster.server).host]);
});

test('the delay proxy charges a round trip each for TCP, TLS and the request', async () => {
  await using proxy = await startDelayProxy(cluster.server, 200);
  const started = performance.now();
  expect(await kubectl({ server: proxy.url }, 'get', '--raw', '/livez')).toBe('ok');
  expect(performance.now() - started).toBeGreaterThan(600);
});

test.each([
  ['2.0', true],
  ['1.1', false],
])('over HTTP/%s, the fault proxy lets only the chosen writes land', async (httpVersion, http2) => {
  const namespace = await cluster.namespace();
  const cases: [name: string, fault: Fault, answered: boolean, landed: boolean][] = [
    ['passed', 'pass', true, true],
    ['refused', { status: 503 }, false, false],
    ['misreported', { status: 502, landed: true }, false, true],
    ['reset', 'reset', false, false],
    ['lost', 'lose-reply', false, true],
    ['stalled', 'stall', false, false],
  ];
  for (const [name, fault, answered, landed] of cases) {
    await using proxy = await startFaultProxy(cluster, ({ write }) => (write ? fault : 'pass'), { http2 });
    const timeout = `--request-timeout=${fault === 'stall' ? 1 : 30}s`;
    const created = kubectl({ server: proxy.url, namespace }, 'create', 'configmap', name, timeout);
    expect(await created.then(Boolean, () => false), name).toBe(answered);
    expect(
      Boolean(await cluster.get({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name, namespace } })),
      name,
    ).toBe(landed);
    expect(proxy.requests.at(-1)).toMatchObject({ method: 'POST', httpVersion, fault });
  }
});
