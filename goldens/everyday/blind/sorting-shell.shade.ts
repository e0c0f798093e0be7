"use typeshade";

const GAPS = [57, 23, 10, 4, 1];

export function main(a: number[]): void {
  for (const gap of GAPS) {
    for (let i = gap; i < a.length; i++) {
      const temp = a[i];
      let j;
      for (j = i; j >= gap && a[j - gap] > temp; j -= gap) {
        a[j] = a[j - gap];
      }
      a[j] = temp;
    }
  }
}
