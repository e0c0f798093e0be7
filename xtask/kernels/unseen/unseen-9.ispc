#include "tasks.isph"

task void pull(const uniform float heights[], uniform float speeds[], uniform float tension, uniform int count) {
  foreach (i = 1 + START(count - 2) ... 1 + END(count - 2)) {
    speeds[i] += tension * (heights[i - 1] - 2 * heights[i] + heights[i + 1]);
  }
}

task void move(uniform float heights[], const uniform float speeds[], uniform int count) {
  foreach (i = 1 + START(count - 2) ... 1 + END(count - 2)) heights[i] += speeds[i];
}

export void twin(uniform float heights[], uniform float speeds[], uniform float tension, uniform int steps,
                 uniform int count) {
  for (uniform int step = 0; step < steps; step++) {
    PARALLEL(pull(heights, speeds, tension, count));
    PARALLEL(move(heights, speeds, count));
  }
}
