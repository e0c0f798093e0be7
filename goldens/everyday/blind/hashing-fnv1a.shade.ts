"use typeshade";

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

export function main(bytes: number[]): number {
  let hash = FNV_OFFSET;
  for (const b of bytes) {
    hash ^= b;
    hash = Math.imul(hash, FNV_PRIME);
  }
  return (hash >>> 0) % 100000;
}
