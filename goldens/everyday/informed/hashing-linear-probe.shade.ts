"use typeshade";
const BITS = 3;
export function main(keys: number[]): number[] {
  const slots = new Array(2 ** BITS).fill(-1);
  for (const key of keys) {
    let i = Math.imul(key, 2654435761) >>> (32 - BITS);
    while (slots[i] !== -1 && slots[i] !== key) i = (i - 1) & (slots.length - 1);
    slots[i] = key;
  }
  return slots;
}
