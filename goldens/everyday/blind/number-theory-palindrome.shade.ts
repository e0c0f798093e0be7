"use typeshade";

function reverseDigits(n: number): number {
  let reversed = 0;
  for (; n > 0; n = Math.trunc(n / 10)) {
    reversed = reversed * 10 + (n % 10);
  }
  return reversed;
}

export function main(n: number): boolean {
  return Number.isInteger(n) && n >= 0 && n === reverseDigits(n);
}
