import { setImmediate } from 'node:timers/promises';
import { TIMING, type Timing } from '../kube/client.ts';
import { type Connection, connect } from '../kube/connection.ts';
import { type Result, type Subject, unplanned } from '../model/outcome.ts';
import type { Settings } from '../model/settings.ts';
import { Stop } from '../model/stop.ts';
import type { Report } from '../report/redact.ts';
import type { Host } from './host.ts';
import type { Session } from './session.ts';

// Start-up is most of a small run, so all else is loaded only once the handshake is under way.
const COMMANDS: Record<Settings['command'], () => Promise<(session: Session) => Promise<Result>>> = {
  plan: async () => (await import('./plan.ts')).plan,
  apply: async () => (await import('./apply.ts')).apply,
  drift: async () => (await import('./drift.ts')).drift,
};

/** Runs a command. Bad input and a broken cluster are faults in the report, not exceptions. */
export async function run(settings: Settings, host: Host, timing: Timing = TIMING): Promise<Report> {
  let subject: Subject = { name: settings.name, namespace: settings.namespace };
  let connection: Connection | undefined;
  let result: Result;
  try {
    connection = connect({ ...settings, ...host }, timing);
    await setImmediate();
    const session = (await import('./session.ts')).openSession(settings, host, connection);
    subject = session.subject;
    result = await (await COMMANDS[settings.command]())(session);
  } catch (error) {
    if (!(error instanceof Stop)) throw error;
    result = unplanned(settings.command, subject, error.faults);
  } finally {
    connection?.client.close();
  }
  return (await import('../report/redact.ts')).redact(result, settings.mask);
}
