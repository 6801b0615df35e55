import { TIMING, type Timing } from '../kube/client.ts';
import { loadKubeconfig } from '../kube/kubeconfig.ts';
import type { Result, Subject } from '../model/outcome.ts';
import type { Settings } from '../model/settings.ts';
import { Stop } from '../model/stop.ts';
import { type Report, redact } from '../report/redact.ts';
import { drift } from './drift.ts';
import type { Host } from './host.ts';
import { plan } from './plan.ts';
import { openSession, type Session } from './session.ts';

const COMMANDS: Record<Settings['command'], (session: Session) => Promise<Result>> = {
  plan,
  drift,
  // A plan has no use for the code that writes, so it does not load it.
  apply: async (session) => (await import('./apply.ts')).apply(session),
};

function stopped({ command }: Settings, subject: Subject, { faults }: Stop): Result {
  const outcome = { status: 'refused', reasons: ['No plan could be made.'], objects: [], unreviewed: [] } as const;
  const plan = { objects: [], faults, notes: [], witnessed: [] };
  return { command, subject, plan, outcome: command === 'apply' ? outcome : undefined };
}

/** Runs a command. Bad input and a broken cluster are faults in the report, not exceptions. */
export async function run(settings: Settings, host: Host, timing: Timing = TIMING): Promise<Report> {
  let session: Session | undefined;
  try {
    session = openSession(settings, host, loadKubeconfig({ ...settings, ...host }), timing);
    return redact(await COMMANDS[settings.command](session), settings.mask);
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    const subject = session?.subject ?? { name: settings.name, namespace: settings.namespace };
    return redact(stopped(settings, subject, error), settings.mask);
  } finally {
    session?.client.close();
  }
}
