"use typeshade";

export function main(items: number[], pivot: number): [number, number] {
  let low = 0;
  let mid = 0;
  let high = items.length - 1;
  while (mid <= high) {
    const v = items[mid];
    if (v < pivot) {
      items[mid++] = items[low];
      items[low++] = v;
    } else if (v > pivot) {
      items[mid] = items[high];
      items[high--] = v;
    } else {
      mid++;
    }
  }
  return [low, mid];
}
