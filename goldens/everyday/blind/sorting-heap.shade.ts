"use typeshade";

function siftDown(heap: number[], root: number, size: number): void {
  while (true) {
    const left = 2 * root + 1;
    const right = left + 1;
    let largest = root;
    if (left < size && heap[left] > heap[largest]) largest = left;
    if (right < size && heap[right] > heap[largest]) largest = right;
    if (largest === root) return;
    [heap[root], heap[largest]] = [heap[largest], heap[root]];
    root = largest;
  }
}

export function main(arr: number[]): void {
  const n = arr.length;
  for (let i = Math.floor(n / 2) - 1; i >= 0; i--) siftDown(arr, i, n);
  for (let end = n - 1; end > 0; end--) {
    [arr[0], arr[end]] = [arr[end], arr[0]];
    siftDown(arr, 0, end);
  }
}
