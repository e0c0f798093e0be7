"use typeshade";

const unpack = (c: number): [number, number, number] => [(c >> 11) & 0x1f, (c >> 5) & 0x3f, c & 0x1f];
const pack = (r: number, g: number, b: number): number => (r << 11) | (g << 5) | b;

export function main(base: number[], overlay: number[], alpha: number): void {
  const mix = (a: number, b: number) => Math.round(a * (1 - alpha) + b * alpha);
  for (let i = 0; i < base.length; i++) {
    const [r1, g1, b1] = unpack(base[i]);
    const [r2, g2, b2] = unpack(overlay[i]);
    base[i] = pack(mix(r1, r2), mix(g1, g2), mix(b1, b2));
  }
}
