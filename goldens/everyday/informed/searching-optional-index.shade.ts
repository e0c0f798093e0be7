"use typeshade";
function locate(xs: number[], key: number, from?: number): number | undefined {
  for (let i = from ?? 0; i < xs.length; i++) if (xs[i] === key) return i;
  return undefined;
}
export function main(xs: number[], key: number): [number, number] {
  const first = locate(xs, key);
  const second = first === undefined ? undefined : locate(xs, key, first + 1);
  return [first ?? -1, second ?? -1];
}
