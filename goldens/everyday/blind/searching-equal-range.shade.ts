"use typeshade";

function bisect(arr: number[], goRight: (v: number) => boolean): number {
  let lo = 0, hi = arr.length;
  while (lo < hi) {
    const mid = (lo + hi) >>> 1;
    if (goRight(arr[mid])) lo = mid + 1;
    else hi = mid;
  }
  return lo;
}

export function main(sorted: number[], x: number): [number, number] {
  return [bisect(sorted, (v) => v < x), bisect(sorted, (v) => v <= x)];
}
