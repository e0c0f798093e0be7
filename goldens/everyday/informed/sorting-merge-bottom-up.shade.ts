"use typeshade";
export function main(xs: number[]): void {
  const n = xs.length;
  const tmp = new Array(n).fill(0);
  for (let level = 0; 2 ** level < n; level++) {
    const w = 2 ** level;
    for (let lo = 0; lo < n; lo += 2 * w) {
      const mid = Math.min(lo + w, n), hi = Math.min(lo + 2 * w, n);
      let i = lo, j = mid;
      for (let k = lo; k < hi; k++) {
        tmp[k] = j >= hi || (i < mid && xs[i] <= xs[j]) ? xs[i++] : xs[j++];
      }
    }
    for (let k = 0; k < n; k++) xs[k] = tmp[k];
  }
}
