"use typeshade";
export function main(src: number[], radius: number): number[] {
  return src.map((_, i) => {
    let sum = 0, n = 0;
    for (let j = i - radius; j <= i + radius; j++) {
      if (j < 0 || j > src.length - 1) continue;
      sum += src[j];
      n++;
    }
    return sum / n;
  });
}
