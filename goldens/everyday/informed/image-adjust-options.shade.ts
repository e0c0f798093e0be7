"use typeshade";
interface Options { gain?: number; bias?: number; invert?: boolean }
function adjust(p: number, { gain = 1, bias = 0, invert }: Options = {}): number {
  const v = Math.min(255, p * gain + bias);
  return invert ? 255 - v : v;
}
export function main(src: number[], gain: number): number[] {
  const base = { gain, bias: 10 };
  return src.map((p) => adjust(p) + adjust(p, base) + adjust(p, { ...base, bias: 0, invert: true }) / 2);
}
