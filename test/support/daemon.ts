import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// The program is killed when its input closes, which also happens if this process is killed outright.
const LEASH = 'exec 3<&0; "$0" "$@" & pid=$!; { read _ <&3; kill -9 $pid; } & wait $pid';

/** Starts a server in `dir` that cannot outlive this process. */
export function startDaemon(program: string, args: readonly string[], dir: string) {
  const log = join(dir, `${program}.log`);
  const output = openSync(log, 'w');
  const child = spawn('/bin/sh', ['-c', LEASH, program, ...args], {
    cwd: dir,
    detached: true,
    // The tests share two cores with the servers, which collect garbage less often this way. A benchmark keeps Go's defaults.
    env: { ...process.env, ...(process.env.VITEST && { GOGC: '400', GOMEMLIMIT: '1500MiB' }) },
    stdio: ['pipe', output, output],
  });
  closeSync(output);
  const exited = once(child, 'exit');
  return {
    running: () => child.exitCode === null && child.signalCode === null,
    lastWords: () => `${program}:\n${readFileSync(log, 'utf8').split('\n').slice(-15).join('\n')}`,
    async stop() {
      child.stdin?.destroy();
      await exited;
    },
  };
}
