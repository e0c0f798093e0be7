"use typeshade";

export function main(key: number[]): number {
  let hash = 0;
  let i = 0;
  while (i < key.length) {
    hash += key[i++];
    hash += hash << 10;
    hash ^= hash >>> 6;
  }
  hash += hash << 3;
  hash ^= hash >>> 11;
  hash += hash << 15;
  return (hash >>> 0) % 100000;
}
