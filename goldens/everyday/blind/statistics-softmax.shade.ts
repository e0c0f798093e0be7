"use typeshade";

export function main(logits: number[]): number[] {
  const max = logits.reduce((m, v) => (v > m ? v : m), -Infinity);
  const exps = logits.map((v) => Math.exp(v - max));
  const total = exps.reduce((a, b) => a + b);
  return exps.map((e) => e / total);
}
