"use typeshade";

export function main(m: number[], n: number): void {
  for (let r = 0; r < n; r++) {
    for (let c = r + 1; c < n; c++) {
      const tmp = m[r * n + c];
      m[r * n + c] = m[c * n + r];
      m[c * n + r] = tmp;
    }
  }
}
