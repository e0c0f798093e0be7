"use typeshade";
export function main(base: number, exponent: number, modulus: number): number {
  let result = 1 % modulus;
  base %= modulus;
  while (exponent) {
    if (exponent % 2) result = (result * base) % modulus;
    base = (base * base) % modulus;
    exponent = Math.floor(exponent / 2);
  }
  return result;
}
