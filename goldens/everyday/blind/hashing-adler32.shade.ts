"use typeshade";

const MOD_ADLER = 65521;

export function main(data: number[]): { a: number; b: number } {
  let a = 1, b = 0;
  for (const byte of data) {
    a = (a + byte) % MOD_ADLER;
    b = (b + a) % MOD_ADLER;
  }
  return { a, b };
}
