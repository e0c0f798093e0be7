"use typeshade";
export function main(img: number[]): number[] {
  const cdf = new Array(8).fill(0);
  for (const p of img) cdf[p]++;
  for (let v = 1; v < cdf.length; v++) cdf[v] += cdf[v - 1];
  const first = cdf.find((c) => c > 0) ?? 0;
  return img.map((p) => Math.round(((cdf[p] - first) * 7) / (img.length - first || 1)));
}
