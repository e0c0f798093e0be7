"use typeshade";
export function main(n: number) {
  let harmonic = 0, leibniz = 0, halves = 0;
  for (let i = 1; i <= n; i++) {
    harmonic += 1 / i;
    leibniz += (-1) ** (i - 1) / (2 * i - 1);
    halves += i / 2 ** i;
  }
  return { harmonic, pi: 4 * leibniz, halves };
}
