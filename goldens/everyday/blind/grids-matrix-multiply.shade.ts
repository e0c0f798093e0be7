"use typeshade";

// out (n x p) = a (n x m) * b (m x p)
export function main(a: number[], b: number[], out: number[], n: number, m: number, p: number) {
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < p; j++) {
      let sum = 0;
      for (let k = 0; k < m; k++) {
        sum += a[i * m + k] * b[k * p + j];
      }
      out[i * p + j] = sum;
    }
  }
}
