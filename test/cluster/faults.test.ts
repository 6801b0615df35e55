import pLimit from 'p-limit';
import { expect, test } from 'vitest';
import { diceFor } from './faults/dice.ts';
import { FAULTS } from './faults/faults.ts';
import { playRound } from './faults/round.ts';
import { playSetsRound, SET_FAULTS } from './faults/sets-round.ts';

const { FIELDWISE_SEED: seed = '1', FIELDWISE_ROUNDS, FIELDWISE_ROUND } = process.env;

/** A round gives up its place once it only waits, so a dead run's lock holds up no other. */
const places = pLimit(6);

async function play(round, names, playOne) {
  const [fault, story, idle] = [names[round % names.length], [], Promise.withResolvers()];
  await new Promise((begin) => places(() => begin() ?? idle.promise));
  try {
    return { fault, ...(await playOne(diceFor(seed, round), fault, story, idle.resolve)) };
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

test.each([
  ['one set', Object.keys(FAULTS), playRound],
  ['many sets', Object.keys(SET_FAULTS), playSetsRound],
])(
  'whatever fault a deploy of %s meets, its report is true, nothing is lost, and the next run converges',
  { timeout: 300_000 + Number(FIELDWISE_ROUNDS ?? 50) * 10_000 },
  async (_, names, playOne) => {
    const count = Number(FIELDWISE_ROUNDS ?? 2 * names.length);
    const rounds = FIELDWISE_ROUND ? [Number(FIELDWISE_ROUND)] : [...Array(count).keys()];
    const results = await Promise.all(rounds.map((round) => play(round, names, playOne)));
    if (FIELDWISE_ROUNDS) for (const by of ['fault', 'phase']) console.table(tally(results, by));
    expect(results.flatMap(({ failure }) => failure ?? [])).toEqual([]);
  },
);
