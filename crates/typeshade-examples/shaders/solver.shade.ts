"use typeshade";

// Conjugate gradients, for a sparse matrix that is symmetric and positive definite.

/** Row `r` has the entries from `starts[r]` up to `starts[r + 1]`. */
export class SparseMatrix {
  starts: Int32Array;
  columns: Int32Array;
  values: Float32Array;

  multiply(x: Float32Array, product: Float32Array): void {
    for (let row = 0; row < product.length; row++) {
      let sum = 0;
      for (let at = this.starts[row]; at < this.starts[row + 1]; at++) sum += this.values[at] * x[this.columns[at]];
      product[row] = sum;
    }
  }
}

function inner(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** Solves `matrix * x = b` until the residual is within a fraction of `b`, and gives the iterations. */
export function solve(matrix: SparseMatrix, b: Float32Array, x: Float32Array, tolerance: number): i32 {
  const residual = b.slice();
  const direction = b.slice();
  const product = new Float32Array(b.length);
  x.fill(0);
  let error = inner(residual, residual);
  const goal = tolerance * tolerance * error;
  let iterations = 0;
  while (error > goal && iterations < b.length) {
    matrix.multiply(direction, product);
    const stride = error / inner(direction, product);
    for (let i = 0; i < x.length; i++) {
      x[i] += stride * direction[i];
      residual[i] -= stride * product[i];
    }
    const next = inner(residual, residual);
    for (let i = 0; i < x.length; i++) direction[i] = residual[i] + (next / error) * direction[i];
    error = next;
    iterations++;
  }
  return iterations;
}
