#include "tasks.isph"

task void normalise(const uniform float x[], const uniform float gain[], const uniform float bias[],
                    uniform float out[], uniform int rows, uniform int width) {
  for (uniform int row = START(rows), end = END(rows); row < end; row++) {
    uniform int start = row * width;
    float sum = 0;
    foreach (i = 0 ... width) sum += x[start + i];
    uniform float mean = reduce_add(sum) / width;
    float squares = 0;
    foreach (i = 0 ... width) squares += (x[start + i] - mean) * (x[start + i] - mean);
    uniform float scale = 1 / sqrt(reduce_add(squares) / width + 1e-5f);
    foreach (i = 0 ... width) out[start + i] = (x[start + i] - mean) * scale * gain[i] + bias[i];
  }
}

export void twin(const uniform float x[], const uniform float gain[], const uniform float bias[],
                 uniform float out[], uniform int rows, uniform int width) {
  PARALLEL(normalise(x, gain, bias, out, rows, width));
}
