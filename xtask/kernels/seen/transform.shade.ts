"use typeshade";

// Each vertex starts with its position. The matrix has three rows of four.
export function transform(
  vertices: Float32Array,
  matrix: Float32Array,
  positions: Float32Array,
  count: number,
  stride: number,
): void {
  for (let i = 0; i < count; i++) {
    const x = vertices[i * stride];
    const y = vertices[i * stride + 1];
    const z = vertices[i * stride + 2];
    positions[3 * i] = matrix[0] * x + matrix[1] * y + matrix[2] * z + matrix[3];
    positions[3 * i + 1] = matrix[4] * x + matrix[5] * y + matrix[6] * z + matrix[7];
    positions[3 * i + 2] = matrix[8] * x + matrix[9] * y + matrix[10] * z + matrix[11];
  }
}
