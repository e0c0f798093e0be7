#include "tasks.isph"

task void add(const uniform float values[], uniform int count, uniform float parts[]) {
  float sum = 0;
  foreach (i = START(count) ... END(count)) sum += values[i];
  parts[taskIndex] = reduce_add(sum);
}

task void addSquares(const uniform float values[], uniform int count, uniform float mean, uniform float parts[]) {
  float sum = 0;
  foreach (i = START(count) ... END(count)) sum += (values[i] - mean) * (values[i] - mean);
  parts[taskIndex] = reduce_add(sum);
}

task void score(const uniform float values[], uniform float scores[], uniform int count, uniform float mean,
                uniform float scale) {
  foreach (i = START(count) ... END(count)) scores[i] = (values[i] - mean) * scale;
}

export void twin(const uniform float values[], uniform float scores[], uniform int count) {
  uniform float parts[MAX_THREADS];
  PARALLEL(add(values, count, parts));
  uniform float mean = sumOfTasks(parts) / count;
  PARALLEL(addSquares(values, count, mean, parts));
  uniform float scale = 1 / sqrt(sumOfTasks(parts) / count);
  PARALLEL(score(values, scores, count, mean, scale));
}
