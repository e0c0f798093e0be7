"use typeshade";

export function main(arr: number[]): number {
  let passes = 0;
  let swapped;
  do {
    swapped = false;
    for (let i = 0; i < arr.length - 1 - passes; i++) {
      if (arr[i] > arr[i + 1]) {
        [arr[i], arr[i + 1]] = [arr[i + 1], arr[i]];
        swapped = true;
      }
    }
    passes++;
  } while (swapped);
  return passes;
}
