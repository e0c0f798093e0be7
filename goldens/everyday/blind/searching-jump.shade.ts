"use typeshade";

export function main(arr: number[], x: number): number {
  const n = arr.length;
  const step = Math.floor(Math.sqrt(n));
  let start = 0;
  while (start + step < n && arr[start + step] <= x) start += step;

  const offset = arr.slice(start, start + step).indexOf(x);
  return offset === -1 ? -1 : start + offset;
}
