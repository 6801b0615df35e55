import type { Host } from './commands/host.ts';
import { run } from './commands/run.ts';
import { readEvent } from './github/event.ts';
import { jobOf, withoutInputs } from './github/job.ts';
import type { Step } from './github/step.ts';
import { cancellation, exit } from './lifetime.ts';
import { plainLine } from './report/text.ts';

async function main(): Promise<number> {
  const { env } = process;
  const signal = cancellation();
  const event = readEvent(env);
  const job = jobOf(env, event);
  if (job.kind === 'skip') {
    (await import('./github/step.ts')).skip(job.reason);
    return 0;
  }

  // The toolkit is slow to load, so it waits a turn: by then the command's first requests are under way.
  const step: Promise<Step> = new Promise((next) => setImmediate(next))
    .then(() => import('./github/step.ts'))
    .then(({ openStep }) => openStep(env, event, job.contact, signal));
  const host: Host = {
    cwd: process.cwd(),
    env: withoutInputs(env),
    provenance: event.provenance,
    signal,
    progress: (line) => process.stdout.write(`${plainLine(line)}\n`),
    review: job.kind === 'run' && job.merge ? async (subject) => (await step).review(subject) : undefined,
  };
  const report =
    job.kind === 'run' ? await run(job.settings, host) : (await import('./report/redact.ts')).redact(job.result, []);
  await (await step).publish(report, { started: job.kind === 'run' });
  return report.failed ? 1 : 0;
}

main().then(exit);
