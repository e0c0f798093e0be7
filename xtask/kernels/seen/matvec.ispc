#include "tasks.isph"

task void multiply(const uniform float matrix[], const uniform float x[], uniform float y[], uniform int rows,
                   uniform int columns) {
  for (uniform int row = START(rows), end = END(rows); row < end; row++) {
    float sum = 0;
    foreach (column = 0 ... columns) sum += matrix[row * columns + column] * x[column];
    y[row] = reduce_add(sum);
  }
}

export void twin(const uniform float matrix[], const uniform float x[], uniform float y[], uniform int rows,
                 uniform int columns) {
  PARALLEL(multiply(matrix, x, y, rows, columns));
}
