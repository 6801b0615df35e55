import { text } from 'node:stream/consumers';
import { HttpClient } from '@actions/http-client';

/** The part of a `Response` that Octokit reads. */
interface Answer {
  readonly url: string;
  readonly status?: number;
  readonly headers: ReadonlyMap<string, string>;
  text(): Promise<string>;
  arrayBuffer(): Promise<string>;
}

type Fetch = (url: string, init: { method: string; headers: Record<string, string>; body?: string }) => Promise<Answer>;

/**
 * Octokit's way to GitHub. Node's own `fetch` takes a tenth of a short plan's time to load. The toolkit's client is
 * loaded anyway, and follows the runner's proxy settings.
 */
export function toolkitFetch(socketTimeout: number): Fetch {
  const client = new HttpClient('fieldwise', [], { keepAlive: true, socketTimeout });
  return async (url, { method, headers, body }) => {
    const { message } = await client.request(method, url, body ?? null, headers);
    const content = await text(message);
    const read = async (): Promise<string> => content;
    const named = Object.entries(message.headers).map(([name, value]) => [name, String(value)] as const);
    return { url, status: message.statusCode, headers: new Map(named), text: read, arrayBuffer: read };
  };
}
