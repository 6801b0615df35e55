import { mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { RunReport, SetReport } from '../mask/mask.ts';
import { makesNoPlan } from '../model/status.ts';
import { changesAnything, hasErrors, reportsIn, urlsIn } from '../report/totals.ts';
import type { Env } from './event.ts';

type Outputs = Readonly<Record<string, string | boolean | number | undefined>>;

/** A run with nothing to do. */
export const NO_CHANGES: RunReport = { sets: [], failed: false };

/** An output that is unknown after a failure stays unset, so that no later step takes it for "no changes". */
function countsIn(run: RunReport): Outputs {
  const { sets } = run;
  const hasChanges = sets.some(changesAnything) || (hasErrors(run) ? undefined : false);
  const hasFaults = reportsIn(run).some(({ faults }) => faults.length > 0);
  const isEachPlanned = sets.length > 0 && sets.every(({ objects }) => objects.length > 0);
  if (hasFaults && !isEachPlanned) return { 'has-changes': hasChanges };
  const sum = (key: keyof SetReport['counts']): number => sets.reduce((total, { counts }) => total + counts[key], 0);
  return {
    'has-changes': hasChanges,
    created: sum('created'),
    updated: sum('updated'),
    deleted: sum('deleted'),
    conflicts: sum('conflicts'),
  };
}

export function outputsOf(run: RunReport): Outputs {
  const hasPlan = !reportsIn(run).some(({ command }) => makesNoPlan(command));
  const urls = urlsIn(run);
  return { ...(hasPlan && countsIn(run)), ...(urls?.length && { urls: urls.join('\n') }) };
}

/** Returns the file's path. Each step gets a folder of its own, since one job may have several. */
export async function writeOutputFile(name: string, pieces: readonly string[], env: Env): Promise<string> {
  const path = join(await mkdtemp(join(env.RUNNER_TEMP || tmpdir(), 'fieldwise-')), name);
  // Joined as text, one character beyond Latin-1 would double the size of all, and make it slow to encode.
  const bytes = Buffer.alloc(pieces.reduce((size, piece) => size + Buffer.byteLength(piece), 0));
  let written = 0;
  for (const piece of pieces) written += bytes.write(piece, written);
  await writeFile(path, bytes);
  return path;
}
