#include "tasks.isph"

task void softmax(const uniform float scores[], uniform float out[], uniform int rows, uniform int columns) {
  for (uniform int row = START(rows), end = END(rows); row < end; row++) {
    uniform int start = row * columns;
    float peaks = scores[start];
    foreach (i = 0 ... columns) peaks = max(peaks, scores[start + i]);
    uniform float peak = reduce_max(peaks);
    float sums = 0;
    foreach (i = 0 ... columns) {
      float weight = exp(scores[start + i] - peak);
      out[start + i] = weight;
      sums += weight;
    }
    uniform float scale = 1 / reduce_add(sums);
    foreach (i = 0 ... columns) out[start + i] *= scale;
  }
}

export void twin(const uniform float scores[], uniform float out[], uniform int rows, uniform int columns) {
  PARALLEL(softmax(scores, out, rows, columns));
}
