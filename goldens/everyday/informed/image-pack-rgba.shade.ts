"use typeshade";
const pack = (r: number, g: number, b: number, a = 255): number => ((a << 24) | (r << 16) | (g << 8) | b) >>> 0;
function unpack(p: number) {
  return { a: p >>> 24, r: (p >> 16) & 0xff, g: (p >> 8) & 0xff, b: p & 0xff };
}
export function main(r: number, g: number, b: number) {
  const { a, ...rgb } = unpack(pack(r, g, b) ^ 0x00ffffff);
  return { ...rgb, alpha: a / 255, high: pack(r, g, b) > 2 ** 31 };
}
