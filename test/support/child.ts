import { type SpawnOptionsWithoutStdio, spawn } from 'node:child_process';
import { once } from 'node:events';

/** Runs a program with exactly the given environment, which nano-spawn would add to. Failing is a result. */
export function runChild(program: string, args: readonly string[], options: SpawnOptionsWithoutStdio) {
  const started = performance.now();
  const child = spawn(program, args, options);
  child.stdin.end();
  const printed = { stdout: '', stderr: '', log: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      printed[stream] += chunk;
      printed.log += chunk;
    });
  }
  const result = once(child, 'close').then(([code, signal]) => ({
    code: code as number | null,
    signal: signal as NodeJS.Signals | null,
    milliseconds: performance.now() - started,
    ...printed,
  }));
  return Object.assign(result, { child });
}
