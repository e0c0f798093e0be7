"use typeshade";

export function softmax(scores: Float32Array, out: Float32Array, rows: number, columns: number): void {
  for (let row = 0; row < rows; row++) {
    const start = row * columns;
    let peak = -Infinity;
    for (let i = 0; i < columns; i++) peak = Math.max(peak, scores[start + i]);
    let sum = 0;
    for (let i = 0; i < columns; i++) {
      out[start + i] = Math.exp(scores[start + i] - peak);
      sum += out[start + i];
    }
    for (let i = 0; i < columns; i++) out[start + i] /= sum;
  }
}
