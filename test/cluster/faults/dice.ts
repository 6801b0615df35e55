import { createHash } from 'node:crypto';

/** Random choices that follow from the labels alone, so that one round can be played again without the others. */
export function diceFor(...labels) {
  let rolls = 0;
  const fraction = () => createHash('sha256').update(`${labels} ${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit) => Math.floor(fraction() * limit);
  return { below, chance: (share) => fraction() < share, pick: (choices) => choices[below(choices.length)] };
}
