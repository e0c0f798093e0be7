"use typeshade";
export function main(src: number[], size: number): number[] {
  const out = new Array(size).fill(0);
  for (let i = 0; i < size; i++) {
    const pos = (i * (src.length - 1)) / (size - 1);
    const lo = Math.floor(pos), hi = Math.ceil(pos);
    out[i] = src[lo] + (src[hi] - src[lo]) * (pos - lo);
  }
  return out;
}
