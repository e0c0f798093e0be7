"use typeshade";
export function main(xs: number[]): void {
  for (let k = 2; k <= xs.length; k *= 2) {
    for (let j = k / 2; j >= 1; j /= 2) {
      for (let i = 0; i < xs.length; i++) {
        const other = i ^ j;
        const up = !(i & k);
        if (other > i && xs[i] > xs[other] === up) [xs[i], xs[other]] = [xs[other], xs[i]];
      }
    }
  }
}
