#include "tasks.isph"

task void multiply(const uniform int starts[], const uniform int columns[], const uniform float values[],
                   const uniform float x[], uniform float product[], uniform int count) {
  // On rows this short, scalar code is faster than gathers along either axis.
  for (uniform int row = START(count), end = END(count); row < end; row++) {
    uniform float sum = 0;
#pragma nounroll
    for (uniform int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    product[row] = sum;
  }
}

task void inner(const uniform float a[], const uniform float b[], uniform int count, uniform float parts[]) {
  float sum = 0;
  foreach (i = START(count) ... END(count)) sum += a[i] * b[i];
  parts[taskIndex] = reduce_add(sum);
}

task void begin(const uniform float b[], uniform float x[], uniform float residual[], uniform float direction[],
                uniform int count) {
  foreach (i = START(count) ... END(count)) {
    x[i] = 0;
    residual[i] = direction[i] = b[i];
  }
}

task void descend(uniform float x[], uniform float residual[], const uniform float direction[],
                  const uniform float product[], uniform float stride, uniform int count) {
  foreach (i = START(count) ... END(count)) {
    x[i] += stride * direction[i];
    residual[i] -= stride * product[i];
  }
}

task void turn(uniform float direction[], const uniform float residual[], uniform float kept, uniform int count) {
  foreach (i = START(count) ... END(count)) direction[i] = residual[i] + kept * direction[i];
}

export void twin(const uniform int starts[], const uniform int columns[], const uniform float values[],
                 const uniform float b[], uniform float x[], uniform float tolerance, uniform int count) {
  uniform float *uniform residual = SCRATCH(float, 3 * count);
  uniform float *uniform direction = residual + count;
  uniform float *uniform product = direction + count;
  uniform float parts[MAX_THREADS];
  PARALLEL(begin(b, x, residual, direction, count));
  PARALLEL(inner(residual, residual, count, parts));
  uniform float error = sumOfTasks(parts);
  uniform float goal = tolerance * tolerance * error;
  for (uniform int iterations = 0; error > goal && iterations < count; iterations++) {
    PARALLEL(multiply(starts, columns, values, direction, product, count));
    PARALLEL(inner(direction, product, count, parts));
    uniform float stride = error / sumOfTasks(parts);
    PARALLEL(descend(x, residual, direction, product, stride, count));
    PARALLEL(inner(residual, residual, count, parts));
    uniform float next = sumOfTasks(parts);
    PARALLEL(turn(direction, residual, next / error, count));
    error = next;
  }
}
