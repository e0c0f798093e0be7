#include "tasks.isph"

task void add(const uniform int lengths[], uniform int count, uniform int parts[]) {
  int sum = 0;
  foreach (i = START(count) ... END(count)) sum += lengths[i];
  parts[taskIndex] = reduce_add(sum);
}

task void scan(const uniform int lengths[], uniform int offsets[], uniform int count, const uniform int parts[]) {
  uniform int total = 0;
  for (uniform int part = 0; part < taskIndex; part++) total += parts[part];
  // This is faster than `exclusive_scan_add`.
  for (uniform int i = START(count), end = END(count); i < end; i++) {
    uniform int length = lengths[i];
    offsets[i] = total;
    total += length;
  }
}

export void twin(const uniform int lengths[], uniform int offsets[], uniform int count) {
  uniform int parts[MAX_THREADS];
  if (threadCount() > 1) PARALLEL(add(lengths, count, parts));
  PARALLEL(scan(lengths, offsets, count, parts));
}
