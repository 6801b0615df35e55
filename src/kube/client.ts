import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import { Stop } from '../model/stop.ts';
import type { CredentialSource } from './credentials.ts';
import type { Kubeconfig } from './kubeconfig.ts';
import { type Failure, isMalformed, noAnswer, type Reply, replyOf } from './reply.ts';
import { type Link, openLink } from './transport.ts';

export interface Request {
  readonly method: 'GET' | 'POST' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  readonly accept?: string;
  readonly contentType?: string;
  readonly body?: unknown;
  /** Goes ahead of the queue, and is not held up by a stall for long: the lock must be renewed in time. */
  readonly urgent?: boolean;
  /** Once aborted, no further attempt starts. */
  readonly signal?: AbortSignal;
}

export interface Client {
  send(request: Request): Promise<Reply>;
  /** The server's clock, which all runs share. */
  now(): number;
  close(): void;
}

/** In milliseconds. */
export interface Timing {
  /** Longer than the slowest admission webhook may take. */
  readonly patience: number;
  readonly backoff: number;
  /** How long a lock that is not renewed holds. */
  readonly lease: number;
}

export const TIMING: Timing = { patience: 35_000, backoff: 150, lease: 20_000 };

/** Just under the 100 streams that the API server allows a connection, which leaves room for urgent requests. */
const CONCURRENCY = 96;
const RETRIES = 5;
const THROTTLED_FOR_AT_MOST = 300_000;
/** Faults of the address or the certificates, which no retry mends. */
const LASTING = /CERT|ERR_TLS|ERR_SSL|ERR_OSSL|UNABLE_TO|ENOTFOUND|ETIMEDOUT|ERR_INVALID/;

/** An apply body is parsed as YAML, which rejects or rewrites these characters unless they are escaped. */
function encode(body: unknown): string | undefined {
  return JSON.stringify(body)?.replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

class Passing extends Error {
  readonly failure: Failure;
  constructor(failure: Failure) {
    super(failure.message);
    this.failure = failure;
  }
}

export function createClient(config: Kubeconfig, credentials: CredentialSource, timing: Timing): Client {
  const limit = pLimit(CONCURRENCY);
  const prefix = config.server.pathname.replace(/\/$/, '');
  let link: Promise<Link> | undefined;
  let skew = 0;
  let room = CONCURRENCY;
  let narrowed = 0;
  let down: { at: number; failure: Failure } | undefined;

  async function connect(): Promise<Link> {
    link ??= credentials.current().then((found) => openLink(config, found));
    const opening = link;
    const opened = await opening.catch((error: unknown) => {
      if (link === opening) link = undefined;
      throw error;
    });
    if (opened.usable()) return opened;
    if (link === opening) link = undefined;
    return connect();
  }

  /** Halves the concurrency once for each round of requests that meets a 429, and wins it back slowly. */
  function adapt(status: number, started: number): void {
    if (status !== 429) room = Math.min(CONCURRENCY, room + 1 / room);
    else if (started > narrowed) [room, narrowed] = [Math.max(2, room / 2), performance.now()];
    if (limit.concurrency !== Math.floor(room)) limit.concurrency = Math.floor(room);
  }

  async function exchange(request: Request): Promise<Reply & { pause?: number }> {
    const { method, query = {}, accept = 'application/json', contentType = 'application/json' } = request;
    const search = new URLSearchParams(Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]));
    const [started, used, body] = [performance.now(), credentials.current(), encode(request.body)];
    const common = { accept, 'accept-encoding': 'gzip', 'user-agent': 'fieldwise', ...(await used).headers };
    const answer = await (await connect()).send({
      method,
      path: `${prefix}${request.path}${search.size > 0 ? `?${search}` : ''}`,
      headers: body ? { ...common, 'content-type': contentType } : common,
      body,
      patience: request.urgent ? timing.lease / 4 : timing.patience,
    });
    skew = Date.parse(answer.headers.date ?? '') - Date.now() || skew;
    adapt(answer.status, started);
    if (answer.status === 401) credentials.renew(used);
    return { ...replyOf(answer, 'watch' in query), pause: Number(answer.headers['retry-after']) * 1000 || 0 };
  }

  async function send(request: Request): Promise<Reply> {
    const queued = performance.now();
    let uncertain = false;
    let unauthorized = false;
    // The pause after a 429 holds its place in the pool, or the queue behind it would keep up the pressure.
    const attempt = async (): Promise<Reply> => {
      if (request.signal?.aborted) return noAnswer('The run was stopped.');
      if (down && down.at > queued) return down.failure;
      const reply = await exchange(request).catch((error: NodeJS.ErrnoException) => {
        if (error instanceof Stop) throw error;
        const failure = noAnswer(`The cluster cannot be reached: ${error.message || error.code}`);
        if (LASTING.test(error.code ?? '')) return { ...failure, pause: undefined };
        uncertain ||= error.code !== 'ECONNREFUSED';
        throw new Passing(failure);
      });
      if (reply.ok) return reply;
      const passing = reply.status >= 500 && !isMalformed(reply);
      const expired = reply.status === 401 && !unauthorized;
      if (!passing && !expired && reply.status !== 429) return reply;
      [uncertain, unauthorized] = [uncertain || passing, unauthorized || expired];
      await sleep(Math.min(reply.pause || (reply.status === 429 ? timing.backoff * 4 : 0), 30_000));
      throw new Passing(reply);
    };
    const reply = await pRetry(() => (request.urgent ? attempt() : limit(attempt)), {
      retries: RETRIES,
      minTimeout: timing.backoff,
      randomize: true,
      maxRetryTime: THROTTLED_FOR_AT_MOST,
      shouldRetry: ({ error }) => error instanceof Passing,
      shouldConsumeRetry: ({ error }) => !(error instanceof Passing && error.failure.status === 429),
    }).catch((error: unknown) => {
      if (!(error instanceof Passing)) throw error;
      // Thousands of requests may be queued, and each would otherwise find this out for itself.
      if (error.failure.status === 0) down = { at: performance.now(), failure: error.failure };
      return error.failure;
    });
    return reply.ok ? reply : { ...reply, uncertain };
  }

  return {
    send,
    now: () => Date.now() + skew,
    close: () => void link?.then((opened) => opened.close()).catch(() => undefined),
  };
}
