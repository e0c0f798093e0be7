"use typeshade";

function gcd(a: number, b: number): number {
  while (b) [a, b] = [b, a % b];
  return a;
}

const lcm = (a: number, b: number) => (a / gcd(a, b)) * b;

export function main(numbers: number[]) {
  return { gcd: numbers.reduce(gcd), lcm: numbers.reduce(lcm, 1) };
}
