import { once } from 'node:events';
import type { Agent, IncomingHttpHeaders } from 'node:http';
import http2 from 'node:http2';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import tls from 'node:tls';
import { getProxyForUrl } from 'proxy-from-env';
import { textAt } from '../model/json.ts';
import type { Credentials } from './credentials.ts';
import { type Kubeconfig, pemOf } from './kubeconfig.ts';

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
function multiplexed(server: URL, socket: tls.TLSSocket): Link {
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
async function pooled(server: URL, security: tls.ConnectionOptions, proxy: string): Promise<Link> {
  const secure = server.protocol === 'https:';
  const http = secure ? await import('node:https') : await import('node:http');
  const options = { keepAlive: true, maxFreeSockets: 128 };
  let agent: Agent;
  if (!proxy) agent = new http.Agent(options);
  else if (proxy.startsWith('socks')) agent = new (await import('socks-proxy-agent')).SocksProxyAgent(proxy, options);
  else {
    const { HttpProxyAgent, HttpsProxyAgent } = (await import('hpagent')).default;
    agent = new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
  }
  return {
    send: ({ method, path, headers, body, patience }) =>
      new Promise((resolve, reject) => {
        const length = { 'content-length': Buffer.byteLength(body ?? '') };
        const options = { ...security, agent, method, path, headers: { ...headers, ...length }, timeout: patience };
        const request = http.request(server.origin, options, (response) => {
          const { statusCode: status = 0, headers } = response.on('error', reject);
          collect(response, (bytes) => resolve({ status, headers, bytes }));
        });
        request.on('timeout', () => request.destroy(silence()));
        request.on('error', reject).end(body);
      }),
    usable: () => true,
    close: () => agent.destroy(),
  };
}

export async function openLink({ server, cluster }: Kubeconfig, { cert, key }: Credentials): Promise<Link> {
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const name = textAt(cluster.fields, 'tls-server-name') ?? host;
  const security: tls.ConnectionOptions = {
    secureContext: tls.createSecureContext({ ca: pemOf(cluster, 'certificate-authority'), cert, key }),
    rejectUnauthorized: cluster.fields['insecure-skip-tls-verify'] !== true,
    servername: isIP(name) ? undefined : name,
    checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
  };
  // Like kubectl, never send a loopback address to the environment's proxy.
  const local = /^(localhost|127\.[\d.]+|::1)$/.test(host);
  const proxy = textAt(cluster.fields, 'proxy-url') ?? (local ? '' : getProxyForUrl(server.href));
  if (proxy || server.protocol === 'http:') return pooled(server, security, proxy);

  const socket = tls.connect({
    ...security,
    host,
    port: Number(server.port || 443),
    ALPNProtocols: ['h2', 'http/1.1'],
  });
  socket.setNoDelay().setKeepAlive(true, 30_000);
  socket.setTimeout(CONNECT_TIMEOUT, () => socket.destroy(Object.assign(silence(), { code: 'ETIMEDOUT' })));
  await once(socket, 'secureConnect');
  socket.setTimeout(0);
  if (socket.alpnProtocol === 'h2') return multiplexed(server, socket);
  socket.destroy();
  return pooled(server, security, '');
}
