"use typeshade";
export function main(weight: number): number[] {
  const X = Infinity;
  const d = [[0, 3, 9, X], [X, 0, weight, X], [1, X, 0, X], [X, 4, X, 0]];
  for (let k = 0; k < 4; k++)
    for (let i = 0; i < 4; i++)
      for (let j = 0; j < 4; j++) d[i][j] = Math.min(d[i][j], d[i][k] + d[k][j]);
  return d[0].map((v) => (v === Infinity ? -1 : v));
}
