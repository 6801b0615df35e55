import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { diceFor } from './faults/dice.ts';
import { FAULTS } from './faults/faults.ts';
import { playRound } from './faults/round.ts';

const NAMES = Object.keys(FAULTS);
const { FIELDWISE_SEED: seed = '1', FIELDWISE_ROUNDS = 3 * NAMES.length, FIELDWISE_ROUND } = process.env;
const rounds = FIELDWISE_ROUND ? [Number(FIELDWISE_ROUND)] : [...Array(Number(FIELDWISE_ROUNDS)).keys()];

/** A round gives up its place once it only waits, so a dead run's lock holds up no other. */
const places = pLimit(6);

async function play(round) {
  const [fault, story, idle] = [NAMES[round % NAMES.length], [], Promise.withResolvers()];
  await new Promise((begin) => places(() => begin() ?? idle.promise));
  try {
    return { fault, ...(await playRound(diceFor(seed, round), fault, story, idle.resolve)) };
  } catch (error) {
    const values = error.showDiff ? [error.expected, error.actual].map((value) => JSON.stringify(value)) : [];
    const heading = `FIELDWISE_SEED=${seed} FIELDWISE_ROUND=${round} (${fault}): ${error.message}`;
    console.error([heading, ...values, ...story].join('\n'));
    return { fault, ending: 'WRONG', phase: 'unknown', failure: heading };
  } finally {
    idle.resolve();
  }
}

function tally(results, by) {
  const table = {};
  for (const { [by]: row, ending } of results)
    table[row] = { ...table[row], [ending]: (table[row]?.[ending] ?? 0) + 1 };
  return table;
}

test('whatever fault a deploy meets, its report is true, nothing is lost, and the next run converges', {
  timeout: 300_000 + rounds.length * 10_000,
}, async () => {
  const results = await Promise.all(rounds.map(play));
  if (process.env.FIELDWISE_ROUNDS) for (const by of ['fault', 'phase']) console.table(tally(results, by));
  expect(results.flatMap(({ failure }) => failure ?? [])).toEqual([]);
});
