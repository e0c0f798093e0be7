#include "tasks.isph"

task void escape(uniform int counts[], uniform int width, uniform int height, uniform int limit) {
  for (uniform int row = START(height), end = END(height); row < end; row++) {
    foreach (column = 0 ... width) {
      float cx = -2 + 3.0f * column / width;
      uniform float cy = -1 + 2.0f * row / height;
      float x = 0, y = 0;
      int count = 0;
      while (and(count < limit, x * x + y * y <= 4)) {
        // Lanes that have left never read these again, so they need no blend.
        unmasked {
          float next = x * x - y * y + cx;
          y = 2 * x * y + cy;
          x = next;
        }
        count++;
      }
      counts[row * width + column] = count;
    }
  }
}

export void twin(uniform int counts[], uniform int width, uniform int height, uniform int limit) {
  BALANCED(escape(counts, width, height, limit));
}
