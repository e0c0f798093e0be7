#include "tasks.isph"

#define MULTIPLY                                   \
  x = aw * bx + ax * bw + ay * bz - az * by;       \
  y = aw * by - ax * bz + ay * bw + az * bx;       \
  z = aw * bz + ax * by - ay * bx + az * bw;       \
  w = aw * bw - ax * bx - ay * by - az * bz;

task void compose(uniform float a[], uniform float b[], uniform float out[], uniform int count) {
  uniform int first = START(count), end = END(count);
  float ax, ay, az, aw, bx, by, bz, bw, x, y, z, w;
  for (; first + programCount <= end; first += programCount) {
    aos_to_soa4(a + 4 * first, &ax, &ay, &az, &aw);
    aos_to_soa4(b + 4 * first, &bx, &by, &bz, &bw);
    MULTIPLY
    soa_to_aos4(x, y, z, w, out + 4 * first);
  }
  foreach (i = first ... end) {
    ax = a[4 * i], ay = a[4 * i + 1], az = a[4 * i + 2], aw = a[4 * i + 3];
    bx = b[4 * i], by = b[4 * i + 1], bz = b[4 * i + 2], bw = b[4 * i + 3];
    MULTIPLY
    out[4 * i] = x, out[4 * i + 1] = y, out[4 * i + 2] = z, out[4 * i + 3] = w;
  }
}

export void twin(uniform float a[], uniform float b[], uniform float out[], uniform int count) {
  PARALLEL(compose(a, b, out, count));
}
