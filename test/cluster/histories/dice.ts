import { hash } from 'node:crypto';

/** Picks one of the options. The same label gives the same pick, until a mutation rolls it again. */
export type Pick = (label: string, ...options) => (typeof options)[number];

/** A number in [0, 1) that depends on its arguments alone, so that a history is the same in a run of any size. */
export const roll = (...labels): number => hash('sha256', labels.join(' '), 'buffer').readUInt32BE() / 2 ** 32;

export const choose = (options, ...labels) => options[Math.floor(roll(...labels) * options.length)];

/** The picks after these mutations, each of which rolls a share of the labels again. */
export function picker(mutations: readonly string[], share = 0.3): Pick {
  return (label, ...options) => {
    const last = mutations.findLast((mutation) => roll(mutation, label, 'again') < share) ?? mutations[0];
    return choose(options, last, label);
  };
}

/** Some of `items`, in an order that mutations change too. */
export function some(pick: Pick, label: string, items) {
  return items
    .map((item, index) => ({ item, index, rank: pick(`${label} rank ${index}`, 0, 1, 2) }))
    .filter(({ index }) => pick(`${label} has ${index}`, true, true, false))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** Some of `keys`, each with one of `values`. */
export function someKeys(pick: Pick, label: string, keys: readonly string[], values = ['one', 'two', '']) {
  return Object.fromEntries(some(pick, label, keys).map((key) => [key, pick(`${label} ${key}`, ...values)]));
}

export const maybe = (pick: Pick, label: string, ...options) => pick(label, undefined, ...options);
