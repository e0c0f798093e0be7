"use typeshade";

export function main(arr: number[], key: number): number {
  let lo = 0;
  let hi = arr.length - 1;
  while (lo <= hi && key >= arr[lo] && key <= arr[hi]) {
    if (arr[hi] === arr[lo]) return lo;
    const pos = lo + Math.floor(((key - arr[lo]) * (hi - lo)) / (arr[hi] - arr[lo]));
    if (arr[pos] === key) return pos;
    if (arr[pos] < key) {
      lo = pos + 1;
    } else {
      hi = pos - 1;
    }
  }
  return -1;
}
