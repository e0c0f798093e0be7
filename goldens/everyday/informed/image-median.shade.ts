"use typeshade";
export function main(src: number[]): number[] {
  return src.map((p, i) => {
    const around = [src[Math.max(i - 1, 0)], p, src.at(i + 1) ?? p];
    around.sort((a, b) => a - b);
    return around[Math.floor(around.length / 2)];
  });
}
