"use typeshade";
const M = 2 ** 31 - 1;
export function main(seed: number, rounds: number): [number, number] {
  let s = seed;
  while (rounds-- > 0) s = (s * 16807) % M;
  return [s % 10000, s / M];
}
