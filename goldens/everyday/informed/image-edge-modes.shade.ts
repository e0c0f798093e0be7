"use typeshade";
function sample(src: number[], i: number, edge?: "clamp" | "wrap" | "zero"): number {
  const n = src.length;
  if (i >= 0 && i < n) return src[i];
  if (edge === "wrap") return src[((i % n) + n) % n];
  if ((edge ?? "zero") === "zero") return 0;
  return i < 0 ? src[0] : src[n - 1];
}
export function main(src: number[], shift: number): number[] {
  return src.map((_, i) => sample(src, i - shift, "wrap") * 100 + sample(src, i - shift, "clamp") * 10 + sample(src, i - shift));
}
