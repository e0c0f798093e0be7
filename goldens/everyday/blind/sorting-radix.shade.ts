"use typeshade";

export function main(nums: number[]): void {
  const max = nums.reduce((a, b) => Math.max(a, b), 0);
  for (let exp = 1; exp <= max; exp *= 10) {
    const digit = (x: number) => Math.floor(x / exp) % 10;
    const count = Array(10).fill(0);
    const copy = [...nums];
    copy.forEach((x) => count[digit(x)]++);
    for (let d = 1; d < 10; d++) count[d] += count[d - 1];
    for (let i = copy.length - 1; i >= 0; i--) {
      nums[--count[digit(copy[i])]] = copy[i];
    }
  }
}
