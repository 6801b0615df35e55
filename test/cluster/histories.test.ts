import { expect, test } from 'vitest';
import { cluster } from '../support/cluster.ts';
import { widget } from '../support/manifests.ts';
import { runBatch, type Verdict } from './histories/batch.ts';
import { historyOf } from './histories/history.ts';
import { tally } from './histories/tally.ts';
import { DEFINITION, GROUP } from './histories/widget.ts';

const COUNT = Number(process.env.FIELDWISE_HISTORIES || 30);
const SEED = process.env.FIELDWISE_SEED || '1';
const BATCH = 200;

const account = ({ history, step, planned, faults }: Verdict): string =>
  [
    `FIELDWISE_SEED=${SEED}: ${history.first.kind}/${history.name}, made by ${history.origin}, at step ${step}`,
    ...faults.map((fault) => `  fault: ${fault}`),
    `  plan: ${JSON.stringify(planned)}`,
    `  history: ${JSON.stringify(history)}`,
  ].join('\n');

test(`every preview in ${COUNT} histories of seed ${SEED} is the truth`, {
  timeout: 120_000 + COUNT * 2000,
}, async () => {
  await cluster.apply(DEFINITION);
  await cluster.pathOf(widget(GROUP, 'any', {}));
  const histories = Array.from({ length: COUNT }, (_, index) => historyOf(SEED, index));
  const verdicts: Verdict[] = [];
  for (let start = 0; start < COUNT; start += BATCH) {
    verdicts.push(...(await runBatch(histories.slice(start, start + BATCH))));
  }
  process.stdout.write(`${tally(verdicts)}\n`);

  const faulty = verdicts.filter(({ faults }) => faults.length > 0);
  expect(faulty.length, faulty.map(account).join('\n\n')).toBe(0);
  const refused = verdicts.filter(({ planned }) => planned.action === 'error');
  expect(refused.length, refused.map(account).join('\n\n')).toBeLessThan(verdicts.length / 10);
  expect(verdicts.filter(({ planned }) => planned.conflicts.length > 0)).not.toEqual([]);
});
