"use typeshade";
export function main(codes: number[], buckets: number): [number, number, boolean] {
  const h = codes.reduce((acc, c) => ((acc << 5) - acc + c) | 0, 0);
  let djb = 5381;
  for (const c of codes) djb = (djb * 33 + c) >>> 0;
  return [h % buckets, djb % buckets, h < 0];
}
