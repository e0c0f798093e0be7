"use typeshade";

// Layer normalisation.
export function normalise(
  x: Float32Array,
  gain: Float32Array,
  bias: Float32Array,
  out: Float32Array,
  rows: number,
  width: number,
): void {
  for (let row = 0; row < rows; row++) {
    let mean = 0;
    for (let i = 0; i < width; i++) mean += x[row * width + i];
    mean /= width;
    let variance = 0;
    for (let i = 0; i < width; i++) {
      const centred = x[row * width + i] - mean;
      variance += centred * centred;
    }
    const scale = 1 / Math.sqrt(variance / width + 1e-5);
    for (let i = 0; i < width; i++) out[row * width + i] = (x[row * width + i] - mean) * scale * gain[i] + bias[i];
  }
}
