#include "tasks.isph"

task void diffuse(const uniform float from[], uniform float to[], uniform int width, uniform int height,
                  uniform float rate) {
  for (uniform int y = 1 + START(height - 2), end = 1 + END(height - 2); y < end; y++) {
    foreach (x = 1 ... width - 1) {
      int i = y * width + x;
      to[i] = from[i] + rate * (from[i - 1] + from[i + 1] + from[i - width] + from[i + width] - 4 * from[i]);
    }
  }
}

export void twin(uniform float plate[], uniform float spare[], uniform int width, uniform int height,
                 uniform float rate, uniform int steps) {
  for (uniform int step = 0; step < steps; step += 2) {
    PARALLEL(diffuse(plate, spare, width, height, rate));
    PARALLEL(diffuse(spare, plate, width, height, rate));
  }
}
