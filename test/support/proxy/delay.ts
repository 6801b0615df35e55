import { connect, createServer, type Socket } from 'node:net';
import { listen } from '../loopback.ts';
import { loopbackPort } from './target.ts';

/** Delivers what `from` sends `delay` later and in order, as if none of it had left before `opens`. */
function relay(from: Socket, to: Socket, delay: number, opens: number): void {
  const queue: { due: number; deliver: () => void }[] = [];
  function flush() {
    const waiting = queue.findIndex(({ due }) => due > performance.now());
    to.cork();
    for (const { deliver } of queue.splice(0, waiting < 0 ? queue.length : waiting)) deliver();
    to.uncork();
    if (queue[0]) setTimeout(flush, Math.max(1, queue[0].due - performance.now()));
  }
  function send(deliver: () => void) {
    if (queue.push({ due: Math.max(performance.now(), opens) + delay, deliver }) === 1) flush();
  }
  from.on('data', (chunk) => send(() => to.write(chunk)));
  from.on('end', () => send(() => to.end()));
  from.on('error', () => send(() => to.destroy()));
  from.on('close', () => send(() => to.destroySoon()));
}

/**
 * Puts a server `roundTrip` milliseconds away. A new connection pays one round trip for TCP's handshake, or two with
 * `handshakes: 2`, where a plain HTTP server stands in for one with TLS.
 */
export async function startDelayProxy(target: string, roundTrip: number, { handshakes = 1 } = {}) {
  const port = loopbackPort(target);
  const options = { noDelay: true, allowHalfOpen: true };
  const listener = await listen(
    createServer(options, (client) => {
      const server = connect({ host: '127.0.0.1', port, ...options });
      relay(client, server, roundTrip / 2, performance.now() + handshakes * roundTrip);
      relay(server, client, roundTrip / 2, 0);
    }),
  );
  return { ...listener, url: `${new URL(target).protocol}//127.0.0.1:${listener.port}` };
}
