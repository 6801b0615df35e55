import { once } from 'node:events';
import type { Agent, IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import tls from 'node:tls';
import { textAt } from '../model/json.ts';
import { Stop } from '../model/stop.ts';
import type { Credentials } from './credentials.ts';
import { hostOf, type Kubeconfig, pemOf, proxyOf } from './kubeconfig.ts';

export interface Exchange {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string | string[]>>;
  readonly body?: string;
  /** Milliseconds of silence after which the request is given up. */
  readonly patience: number;
}

export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly bytes: Buffer;
}

/** One way to the server. It rejects when no whole answer comes. */
export interface Link {
  send(exchange: Exchange): Promise<Answer>;
  usable(): boolean;
  close(): void;
}

const CONNECT_TIMEOUT = 10_000;
const WINDOW = 32 << 20;
const silence = (): Error => new Error('the server did not answer in time');

function collect(stream: Readable, done: (bytes: Buffer) => void): void {
  const chunks: Buffer[] = [];
  stream.on('data', (chunk: Buffer) => chunks.push(chunk)).on('end', () => done(Buffer.concat(chunks)));
}

/** All requests share one connection, so that none waits for a handshake of its own. */
function multiplexed(http2: typeof import('node:http2'), server: URL, socket: tls.TLSSocket): Link {
  const session = http2.connect(server.origin, {
    createConnection: () => socket,
    settings: { initialWindowSize: WINDOW, enablePush: false },
    maxSessionMemory: 512,
  });
  // Each stream reports the session's errors itself.
  session.on('error', () => undefined).once('connect', () => session.destroyed || session.setLocalWindowSize(WINDOW));
  return {
    send: ({ method, path, headers, body, patience }) =>
      new Promise((resolve, reject) => {
        const stream = session.request({ ':method': method, ':path': path, ...headers }, { endStream: !body });
        stream.setTimeout(patience, () => {
          reject(silence());
          stream.close(http2.constants.NGHTTP2_CANCEL);
          session.close();
        });
        stream.on('error', reject).on('close', () => reject(new Error('the connection was reset')));
        stream.on('response', (headers) =>
          collect(stream, (bytes) => stream.rstCode || resolve({ status: Number(headers[':status']), headers, bytes })),
        );
        if (body) stream.end(body);
      }),
    usable: () => !session.closed && !session.destroyed,
    close: () => session.destroy(),
  };
}

/** HTTP/1.1 with kept connections: through a proxy, or to a server that speaks nothing else. */
async function pooled(server: URL, security: tls.ConnectionOptions, proxy?: URL): Promise<Link> {
  const secure = server.protocol === 'https:';
  const http = secure ? await import('node:https') : await import('node:http');
  // Node does not reuse the connection of a request that brings TLS checks of its own, so the agent holds them.
  const options = { ...security, keepAlive: true, maxFreeSockets: 128 };
  let agent: Agent;
  let target: { hostname: string } | undefined;
  if (!proxy) agent = new http.Agent(options);
  else if (proxy.protocol.startsWith('socks')) {
    // As with kubectl, the proxy resolves the name: a private cluster's is often unknown on this side of it.
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    agent = new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), options);
  } else {
    // CONNECT needs an IPv6 address in its brackets, which Node strips and hpagent does not put back.
    target = { hostname: server.hostname };
    const { HttpProxyAgent, HttpsProxyAgent } = (await import('hpagent')).default;
    agent = new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
  }
  return {
    send: ({ method, path, headers, body, patience }) =>
      new Promise((resolve, reject) => {
        const length = { 'content-length': Buffer.byteLength(body ?? '') };
        const options = {
          ...target,
          agent,
          method,
          path,
          headers: { ...headers, ...length },
          timeout: patience,
        };
        const request = http.request(server.origin, options, (response) => {
          const { statusCode: status = 0, headers } = response.on('error', reject);
          collect(response, (bytes) => resolve({ status, headers, bytes }));
        });
        request.on('timeout', () => request.destroy(silence()));
        request.on('error', (error) => {
          if (proxy) error.message += ` (through the proxy ${proxy.host})`;
          reject(error);
        });
        request.end(body);
      }),
    usable: () => true,
    close: () => agent.destroy(),
  };
}

function secureContextOf({ cluster }: Kubeconfig, { cert, key }: Credentials): tls.SecureContext {
  const ca = pemOf(cluster, 'certificate-authority');
  try {
    // kubectl trusts the kubeconfig's authority even if it is an intermediate one.
    return tls.createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
  } catch (error) {
    throw new Stop(`The kubeconfig's client certificate and key cannot be used: ${(error as Error).message}.`);
  }
}

export async function openLink(config: Kubeconfig, credentials: Credentials): Promise<Link> {
  const { server, cluster } = config;
  const host = hostOf(server);
  const name = textAt(cluster.fields, 'tls-server-name') || host;
  const security: tls.ConnectionOptions = {
    secureContext: secureContextOf(config, credentials),
    rejectUnauthorized: cluster.fields['insecure-skip-tls-verify'] !== true,
    servername: isIP(name) ? undefined : name,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
  };
  const proxy = proxyOf(config, process.env);
  if (proxy || server.protocol === 'http:') return pooled(server, security, proxy);

  const socket = tls.connect({
    ...security,
    host,
    port: Number(server.port || 443),
    ALPNProtocols: ['h2', 'http/1.1'],
  });
  socket.setNoDelay().setKeepAlive(true, 30_000);
  socket.setTimeout(CONNECT_TIMEOUT, () => socket.destroy(Object.assign(silence(), { code: 'ETIMEDOUT' })));
  // The module loads while the handshake is on the wire.
  const loading = once(socket, 'connect').then(() => import('node:http2'));
  const [http2] = await Promise.all([loading, once(socket, 'secureConnect')]);
  socket.setTimeout(0);
  if (socket.alpnProtocol === 'h2') return multiplexed(http2, server, socket);
  socket.destroy();
  return pooled(server, security);
}
