"use typeshade";
export function main(xs: number[]): void {
  for (let gap = Math.floor(xs.length / 2); gap > 0; gap = Math.floor(gap / 2)) {
    for (let i = gap; i < xs.length; i++) {
      for (let j = i - gap; j >= 0 && xs[j] > xs[j + gap]; j -= gap) {
        [xs[j], xs[j + gap]] = [xs[j + gap], xs[j]];
      }
    }
  }
}
