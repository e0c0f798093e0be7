"use typeshade";
export function main(digits: number[]): { valid: boolean; sum: number } {
  let sum = 0;
  for (let i = digits.length - 1, twice = false; i > -1; i--, twice = !twice) {
    const d = digits[i] * (1 + +twice);
    sum += ((d / 10) | 0) + (d % 10);
  }
  return { valid: !(sum % 10), sum };
}
