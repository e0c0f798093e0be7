"use typeshade";

export function main(n: number): number[] {
  const out = new Array(n * n);
  let top = 0, bottom = n - 1, left = 0, right = n - 1;
  let value = 1;
  while (top <= bottom && left <= right) {
    for (let c = left; c <= right; c++) out[top * n + c] = value++;
    top++;
    for (let r = top; r <= bottom; r++) out[r * n + right] = value++;
    right--;
    for (let c = right; c >= left; c--) out[bottom * n + c] = value++;
    bottom--;
    for (let r = bottom; r >= top; r--) out[r * n + left] = value++;
    left++;
  }
  return out;
}
