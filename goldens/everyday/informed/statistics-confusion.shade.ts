"use typeshade";
export function main(truth: number[], guess: number[]) {
  const table = [[0, 0], [0, 0]];
  truth.forEach((t, i) => table[t][guess[i]]++);
  const [[tn, fp], [fn, tp]] = table;
  return { precision: tp / (tp + fp) || 0, recall: tp / (tp + fn) || 0, accuracy: (tp + tn) / truth.length };
}
