import { setMaxListeners } from 'node:events';
import type { Connection } from '../kube/connection.ts';
import { maskRun, type RunReport } from '../mask/mask.ts';
import { mergeSources } from '../mask/masking.ts';
import { overallStatusOf, type RunResult, type SetResult, type Subject } from '../model/outcome.ts';
import type { Result } from '../model/result.ts';
import type { Command, ConfigFile, RunSettings } from '../model/settings.ts';
import { UserError } from '../model/user-error.ts';
import { yieldToGitHub } from '../startup/event-loop.ts';
import { apply } from './commands/apply.ts';
import { drift } from './commands/drift.ts';
import { plan } from './commands/plan.ts';
import { renderOnly } from './commands/render.ts';
import { status } from './commands/status.ts';
import { resume, suspend } from './commands/suspend.ts';
import { Crash } from './crash.ts';
import { readLiveCopies } from './ephemeral/namespace.ts';
import { bareFailureReport, failedResult, faultsOf } from './failure.ts';
import type { RunFindings } from './findings.ts';
import type { Host } from './host.ts';
import { knownPlanOf, maskLinesOf } from './masking.ts';
import { fileSubjectOf, openRun, openSession, type Progress, type Run } from './session.ts';
import { addUrls } from './urls.ts';

const COMMANDS: Record<Exclude<Command, 'render'>, (run: Run) => Promise<RunFindings>> = {
  plan,
  apply,
  drift,
  status,
  suspend,
  resume,
};

/** A run as far as it has come. It has no `run` until there is a connection. */
interface Attempt {
  readonly settings: RunSettings;
  readonly host: Host;
  run?: Run;
  findings?: RunFindings;
}

async function runCommand(attempt: Attempt, connection: Result<Connection, unknown>): Promise<RunFindings> {
  const { settings, host } = attempt;
  const { command } = settings;
  if (settings.reviewedPlan && command !== 'apply') {
    throw new UserError(
      `reviewed-plan limits an apply, but the command of this run is ${command}. Set the command to apply, or leave reviewed-plan out.`,
    );
  }
  if (command === 'render') return renderOnly(settings, host, connection);
  if (!connection.ok) throw connection.error;
  attempt.run = openRun(settings, host, connection.value);
  attempt.findings = await COMMANDS[command](attempt.run);
  if (host.signal.reason instanceof Crash) throw host.signal.reason;
  return { ...attempt.findings, sets: await addUrls(attempt.run, attempt.findings.sets) };
}

/** An exception is a fault of the file, or else of the one set. */
function findingsOfFailure({ settings, host, run, findings }: Attempt, error: unknown): RunFindings {
  const [only] = settings.sets;
  if (settings.config || !only) return { sets: findings?.sets ?? [], faults: faultsOf(error) };
  const session = run && openSession(run, only);
  const result = failedResult({
    error,
    command: settings.command,
    provenance: host.provenance,
    subject: session?.subject ?? { name: only.name, namespace: only.namespace },
    progress: session?.progress ?? { settings: only, writes: 0 },
    outcome: findings?.sets[0]?.outcome,
  });
  return { sets: [result] };
}

function overallOf({ settings, host, run }: Attempt, config: ConfigFile, findings: RunFindings): SetResult {
  const { sets, faults = [], notes = [], warnings } = findings;
  const { command } = settings;
  // A set that has no result may still have secrets that a message quotes.
  const all = [...(run?.progress.values() ?? settings.sets.map((set): Progress => ({ settings: set, writes: 0 })))];
  const unreported = all.filter(({ plan }) => !plan || sets.length === 0);
  const sources = mergeSources(unreported.map((progress) => knownPlanOf(progress, host.provenance)));
  const destroy = settings.sets[0]?.destroy;
  return {
    command,
    subject: { ...fileSubjectOf(config, run?.connection), ...(destroy && { destroy }) },
    plan: { objects: [], faults, notes, warnings, ...sources },
    outcome:
      command === 'apply'
        ? { status: overallStatusOf(sets, faults), reasons: [], objects: [], unreviewed: [] }
        : undefined,
  };
}

async function resultOf(attempt: Attempt, findings: RunFindings): Promise<RunResult> {
  const identify = (subject: Subject): Promise<Subject> | Subject => attempt.run?.identify(subject) ?? subject;
  const identified = async (result: SetResult): Promise<SetResult> => ({
    ...result,
    subject: await identify(result.subject),
  });
  const { config } = attempt.settings;
  return {
    overall: config && (await identified(overallOf(attempt, config, findings))),
    sets: await Promise.all(findings.sets.map(identified)),
  };
}

async function reportOf(attempt: Attempt, findings: RunFindings): Promise<RunReport> {
  const result = await resultOf(attempt, findings);
  const liveCopies = attempt.run && (await readLiveCopies(attempt.run));
  if (findings.lastCheck) await yieldToGitHub();
  try {
    return { ...maskRun(result, maskLinesOf(attempt.settings)), liveCopies };
  } catch (error) {
    return bareFailureReport(error, result);
  }
}

/** Runs the command on all sets. It never rejects: bad input, a broken cluster and a bug are all faults in the report. */
export async function run(
  settings: RunSettings,
  host: Host,
  connection: Result<Connection, unknown>,
): Promise<RunReport> {
  const { signal } = host;
  // Each set listens for a cancellation.
  setMaxListeners(0, signal);
  const attempt: Attempt = { settings, host };
  const findings = await runCommand(attempt, connection).catch((thrown: unknown) =>
    findingsOfFailure(attempt, signal.reason instanceof Crash ? signal.reason.cause : thrown),
  );
  const report = await reportOf(attempt, findings);
  try {
    await attempt.findings?.lastCheck;
    return report;
  } catch (error) {
    return reportOf(attempt, findingsOfFailure({ ...attempt, findings: undefined }, error));
  }
}
