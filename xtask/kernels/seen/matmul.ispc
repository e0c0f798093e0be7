#include "tasks.isph"

task void multiply(const uniform float a[], const uniform float b[], uniform float product[], uniform int n) {
  for (uniform int row = START(n), end = END(n); row < end; row++) {
    foreach (column = 0 ... n) {
      float sum = 0;
      for (uniform int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
      product[row * n + column] = sum;
    }
  }
}

export void twin(const uniform float a[], const uniform float b[], uniform float product[], uniform int n) {
  PARALLEL(multiply(a, b, product, n));
}
