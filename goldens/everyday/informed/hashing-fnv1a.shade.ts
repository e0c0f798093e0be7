"use typeshade";
export function main(bytes: number[]): [number, number] {
  let h = 0x811c9dc5;
  for (const b of bytes) {
    h ^= b;
    h = Math.imul(h, 0x01000193) >>> 0;
  }
  return [h >>> 16, h % 1000];
}
