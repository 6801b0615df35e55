import type { Outcome, Subject } from '../model/outcome.ts';
import type { Command } from '../model/settings.ts';
import { type Report, redact } from '../report/redact.ts';

const REFUSED: Outcome = { status: 'refused', reasons: [], objects: [], unreviewed: [] };

/** The report of a run that never started. */
export function refusal(command: Command, subject: Subject, messages: readonly string[]): Report {
  const plan = { objects: [], faults: messages.map((message) => ({ message })), notes: [], witnessed: [] };
  return redact({ command, subject, plan, outcome: command === 'apply' ? REFUSED : undefined }, []);
}
