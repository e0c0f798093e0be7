"use typeshade";
export function main(xs: number[], upto: number): number {
  const tree = new Array(xs.length + 1).fill(0);
  xs.forEach((x, i) => {
    for (let k = i + 1; k < tree.length; k += k & -k) tree[k] += x;
  });
  let sum = 0;
  for (let k = upto + 1; k; k &= k - 1) sum += tree[k];
  return sum;
}
