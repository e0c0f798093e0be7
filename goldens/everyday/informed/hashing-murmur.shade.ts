"use typeshade";
const rotl = (x: number, r: number): number => (x << r) | (x >>> (32 - r));
export function main(words: number[], seed: number): [number, number] {
  let h = seed;
  for (const w of words) {
    h ^= Math.imul(rotl(Math.imul(w, 0xcc9e2d51), 15), 0x1b873593);
    h = (Math.imul(rotl(h, 13), 5) + 0xe6546b64) | 0;
  }
  h ^= words.length * 4;
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  h ^= h >>> 16;
  return [h >> 16, h & 0xffff];
}
