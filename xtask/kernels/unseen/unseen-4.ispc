#include "tasks.isph"

#define AT(dx, dy) image[(y + dy) * width + x + dx]

task void findEdges(const uniform float image[], uniform float edges[], uniform int width, uniform int height) {
  for (uniform int y = 1 + START(height - 2), end = 1 + END(height - 2); y < end; y++) {
    foreach (x = 1 ... width - 1) {
      float gx = AT(1, -1) + 2 * AT(1, 0) + AT(1, 1) - AT(-1, -1) - 2 * AT(-1, 0) - AT(-1, 1);
      float gy = AT(-1, 1) + 2 * AT(0, 1) + AT(1, 1) - AT(-1, -1) - 2 * AT(0, -1) - AT(1, -1);
      edges[y * width + x] = sqrt(gx * gx + gy * gy);
    }
  }
}

export void twin(const uniform float image[], uniform float edges[], uniform int width, uniform int height) {
  PARALLEL(findEdges(image, edges, width, height));
}
