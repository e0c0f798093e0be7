"use typeshade";
export function main(xs: number[], pivot: number): [number, number] {
  let lo = 0, mid = 0, hi = xs.length - 1;
  const swap = (i: number, j: number) => {
    const t = xs[i];
    xs[i] = xs[j];
    xs[j] = t;
  };
  while (mid <= hi) {
    if (xs[mid] < pivot) swap(lo++, mid++);
    else if (xs[mid] > pivot) swap(mid, hi--);
    else mid++;
  }
  return [lo, hi];
}
