import { createHash } from 'node:crypto';

/** A number in [0, 1) for each name. It depends on the seed and the name alone, so the order of asking is free. */
export type Dice = (...name: (string | number)[]) => number;

export function diceFor(seed: string): Dice {
  return (...name) =>
    createHash('sha256')
      .update(JSON.stringify([seed, name]))
      .digest()
      .readUInt32BE() /
    2 ** 32;
}

export function pick<Item>(items: readonly Item[], roll: number): Item {
  return items[Math.floor(roll * items.length)] as Item;
}
