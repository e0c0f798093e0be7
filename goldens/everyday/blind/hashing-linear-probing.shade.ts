"use typeshade";

const EMPTY = -1;

export function main(keys: number[], table: number[]): number {
  table.fill(EMPTY);
  let collisions = 0;
  for (const key of keys) {
    let slot = key % table.length;
    while (table[slot] !== EMPTY && table[slot] !== key) {
      slot = (slot + 1) % table.length;
      collisions++;
    }
    table[slot] = key;
  }
  return collisions;
}
