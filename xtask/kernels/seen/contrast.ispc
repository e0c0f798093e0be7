#include "tasks.isph"

task void toGrey(const uniform uint32 rgba[], uniform int grey[], uniform int count) {
  foreach (i = START(count) ... END(count)) {
    uint32 pixel = rgba[i];
    grey[i] = (77 * (pixel & 255) + 150 * (pixel >> 8 & 255) + 29 * (pixel >> 16 & 255)) >> 8;
  }
}

task void smooth(const uniform int from[], uniform int to[], uniform int width, uniform int height) {
  for (uniform int y = START(height), end = END(height); y < end; y++) {
    const uniform int *uniform row = from + y * width;
    const uniform int *uniform above = from + max(y - 1, 0) * width;
    const uniform int *uniform below = from + min(y + 1, height - 1) * width;
    uniform int last = width - 1;
    to[y * width] = (5 * row[0] + row[1] + above[0] + below[0]) >> 3;
    foreach (x = 1 ... last) to[y * width + x] = (4 * row[x] + row[x - 1] + row[x + 1] + above[x] + below[x]) >> 3;
    to[y * width + last] = (5 * row[last] + row[last - 1] + above[last] + below[last]) >> 3;
  }
}

task void countLevels(const uniform int levels[], uniform int histograms[], uniform int count) {
  uniform int *uniform histogram = histograms + 256 * taskIndex;
  foreach (level = 0 ... 256) histogram[level] = 0;
  for (uniform int i = START(count), end = END(count); i < end; i++) histogram[levels[i]]++;
}

task void lookUp(const uniform int levels[], const uniform int table[], uniform uint8 out[], uniform int count) {
  for (uniform int i = START(count), end = END(count); i < end; i++) out[i] = table[levels[i]];
}

export void twin(const uniform uint32 rgba[], uniform uint8 out[], uniform int width, uniform int height) {
  uniform int count = width * height;
  uniform int *uniform grey = SCRATCH(int, 2 * count + 256 * threadCount());
  uniform int *uniform smoothed = grey + count;
  uniform int *uniform histograms = smoothed + count;
  PARALLEL(toGrey(rgba, grey, count));
  PARALLEL(smooth(grey, smoothed, width, height));
  PARALLEL(countLevels(smoothed, histograms, count));
  uniform int table[256];
  uniform int total = 0;
  for (uniform int level = 0; level < 256; level++) {
    for (uniform int part = 0; part < threadCount(); part++) total += histograms[256 * part + level];
    table[level] = (uniform int)(255.5f / count * total);
  }
  PARALLEL(lookUp(smoothed, table, out, count));
}
