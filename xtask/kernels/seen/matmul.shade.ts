"use typeshade";

export function multiply(a: Float32Array, b: Float32Array, product: Float32Array, n: number): void {
  for (let row = 0; row < n; row++) {
    for (let column = 0; column < n; column++) {
      let sum = 0;
      for (let k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      product[row * n + column] = sum;
    }
  }
}
