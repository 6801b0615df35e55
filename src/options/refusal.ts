import type { Subject } from '../model/outcome.ts';
import type { Command } from '../model/settings.ts';
import type { Report } from '../report/redact.ts';

/** The report of a run that never started. Its messages quote no secret input, so there is nothing to mask. */
export function refusal(command: Command, subject: Subject, messages: readonly string[]): Report {
  return {
    command,
    subject,
    objects: [],
    faults: messages.map((message) => ({ message })),
    notes: [],
    outcome: command === 'apply' ? { status: 'refused', reasons: [], objects: [], unreviewed: [] } : undefined,
    failed: true,
    hasChanges: false,
    counts: { created: 0, updated: 0, deleted: 0, conflicts: 0 },
  };
}
