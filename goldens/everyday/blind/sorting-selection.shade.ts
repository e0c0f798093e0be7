"use typeshade";

function swap(arr: number[], i: number, j: number) {
  const tmp = arr[i];
  arr[i] = arr[j];
  arr[j] = tmp;
}

export function main(arr: number[], descending: boolean) {
  const before = (a: number, b: number) => (descending ? a > b : a < b);
  for (let i = 0; i < arr.length - 1; i++) {
    let best = i;
    for (let j = i + 1; j < arr.length; j++) {
      if (before(arr[j], arr[best])) best = j;
    }
    if (best !== i) swap(arr, i, best);
  }
  return arr;
}
