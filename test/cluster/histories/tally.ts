import type { Verdict } from './batch.ts';
import { ORIGINS } from './history.ts';

const COLUMNS: Record<string, (verdict: Verdict) => boolean> = {
  histories: ({ step }) => step === 0,
  previews: () => true,
  'after an edit': ({ edits }) => edits > 0,
  'with conflicts': ({ planned }) => planned.conflicts.length > 0,
  exact: ({ faults }) => faults.length === 0,
  refused: ({ planned }) => planned.action === 'error',
  'kubectl exact': ({ kubectl }) => kubectl.exact,
  'kubectl refused': ({ kubectl }) => kubectl.refused,
  'kubectl left fields': ({ kubectl }) => kubectl.leavesFields,
};

/** A Markdown table of counts, by who first made the object. A refusal that was foreseen is an exact preview too. */
export function tally(verdicts: readonly Verdict[]): string {
  const counts = (some: readonly Verdict[]) => Object.values(COLUMNS).map((test) => some.filter(test).length);
  const head = ['first made by', ...Object.keys(COLUMNS)];
  const rows = ORIGINS.map((origin) => [
    origin,
    ...counts(verdicts.filter(({ history }) => history.origin === origin)),
  ]);
  return [head, head.map(() => '---'), ...rows, ['all', ...counts(verdicts)]]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
