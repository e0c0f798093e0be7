"use typeshade";

export function multiply(matrix: Float32Array, x: Float32Array, y: Float32Array, rows: number, columns: number): void {
  for (let row = 0; row < rows; row++) {
    let sum = 0;
    for (let column = 0; column < columns; column++) sum += matrix[row * columns + column] * x[column];
    y[row] = sum;
  }
}
