#include "tasks.isph"

typedef float<4> Colour;

static inline Colour unpack(uint32 texel) {
  int bits = texel;
  Colour colour = {bits & 255, bits >> 8 & 255, bits >> 16 & 255, bits >> 24 & 255};
  return colour;
}

static inline uint32 average(const uniform uint32 photo[], int left, int x, int right, uniform int y,
                             uniform int width, uniform int height) {
  Colour sum = 0;
#pragma unroll
  for (uniform int dy = -1; dy <= 1; dy++) {
    const uniform uint32 *uniform row = photo + clamp(y + dy, 0, height - 1) * width;
    sum = sum + unpack(row[left]) + unpack(row[x]) + unpack(row[right]);
  }
  Colour mean = sum * (1.0f / 9) + 0.5f;
  return (int)mean.r | (int)mean.g << 8 | (int)mean.b << 16 | (int)mean.a << 24;
}

task void blur(const uniform uint32 photo[], uniform uint32 blurred[], uniform int width, uniform int height) {
  for (uniform int y = START(height), end = END(height); y < end; y++) {
    foreach (x = 1 ... width - 1) blurred[y * width + x] = average(photo, x - 1, x, x + 1, y, width, height);
    // Clamping makes the loads gathers, so only the two edges do it.
    foreach (side = 0 ... 2) {
      int x = side * (width - 1);
      blurred[y * width + x] = average(photo, max(x - 1, 0), x, min(x + 1, width - 1), y, width, height);
    }
  }
}

export void twin(const uniform uint32 photo[], uniform uint32 blurred[], uniform int width, uniform int height) {
  PARALLEL(blur(photo, blurred, width, height));
}
