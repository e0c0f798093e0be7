"use typeshade";

export function main(nums: number[]) {
  let best = { sum: -Infinity, start: 0, end: 0 };
  let sum = 0;
  let start = 0;
  for (const [i, x] of nums.entries()) {
    if (sum <= 0) {
      sum = 0;
      start = i;
    }
    sum += x;
    if (sum > best.sum) best = { sum, start, end: i };
  }
  return best;
}
