"use typeshade";

// MurmurHash3 of each key's four bytes.
export function hashKeys(keys: Uint32Array, hashes: Uint32Array, seed: number): void {
  for (let i = 0; i < keys.length; i++) {
    let k = Math.imul(keys[i], 0xcc9e2d51);
    k = Math.imul((k << 15) | (k >>> 17), 0x1b873593);
    let h = seed ^ k;
    h = (Math.imul((h << 13) | (h >>> 19), 5) + 0xe6546b64) ^ 4;
    h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
    h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
    hashes[i] = h ^ (h >>> 16);
  }
}
