"use typeshade";
export function main(n: number): number[] {
  let ones = 0;
  for (let v = n >>> 0; v; v >>>= 1) ones += v & 1;
  let reversed = 0;
  for (let b = 31; b >= 0; b--) if (n & (1 << (31 - b))) reversed += 2 ** b;
  const zigzag = ((n << 1) ^ (n >> 31)) >>> 0;
  return [ones, reversed / 2 ** 32, zigzag];
}
