import * as core from '@actions/core';
import type { Subject } from '../model/outcome.ts';
import type { Report } from '../report/redact.ts';
import type { Review } from '../report/review.ts';
import { terminal } from '../report/terminal.ts';
import { annotationsOf } from './annotations.ts';
import { openComment } from './comment.ts';
import type { Env, Event } from './event.ts';
import { withheldSecrets } from './intent.ts';
import type { Contact } from './job.ts';
import { NO_CHANGES, outputsOf, writePlanFile } from './outputs.ts';
import { writeSummary } from './summary.ts';
import { warn } from './warning.ts';

/** The workflow step: everywhere that a report goes. */
export interface Step {
  review(subject: Subject): Promise<Review | undefined>;
  /** `started`: the command ran, and was not refused for its inputs or its event. */
  publish(report: Report, run: { readonly started: boolean }): Promise<void>;
}

const ANNOTATE = { error: core.error, warning: core.warning };

function setOutputs(outputs: Readonly<Record<string, unknown>>): void {
  for (const [name, value] of Object.entries(outputs)) if (value !== undefined) core.setOutput(name, value);
}

export function skip(reason: string): void {
  core.info(`${reason} There is nothing to do.`);
  setOutputs(outputsOf(NO_CHANGES));
}

function explained(report: Report, event: Event): Report {
  const message = report.subject.cluster ? undefined : withheldSecrets(event);
  return message ? { ...report, faults: [{ message }, ...report.faults] } : report;
}

export function openStep(env: Env, event: Event, contact: Contact | undefined, signal: AbortSignal): Step {
  const comment = contact && openComment(event, contact, signal);
  return {
    review: async (subject) => comment?.review(subject),
    async publish(found, { started }): Promise<void> {
      const report = started ? explained(found, event) : found;
      const posted = comment?.post(report);
      // The comment's request leaves first, and the rest is written while GitHub answers.
      await new Promise((next) => setImmediate(next));

      core.info(terminal(report, { colour: !env.NO_COLOR }));
      for (const { level, message, ...where } of annotationsOf(report)) ANNOTATE[level](message, where);
      setOutputs(outputsOf(report));
      const [file, url] = await Promise.all([
        started ? writePlanFile(report, env).catch(warn('The plan-file was not written')) : undefined,
        posted,
        writeSummary(report, event, env).catch(warn('The job summary was not written')),
      ]);
      setOutputs({ 'plan-file': file, 'comment-url': url });
    },
  };
}
