#include "tasks.isph"

task void pool(const uniform float table[], const uniform int tokens[], const uniform int starts[],
               uniform float out[], uniform int bags, uniform int width) {
  for (uniform int bag = START(bags), end = END(bags); bag < end; bag++) {
    uniform int first = starts[bag], last = starts[bag + 1];
    uniform float scale = 1.0f / (last - first);
    foreach (i = 0 ... width) {
      float sum = 0;
      for (uniform int at = first; at < last; at++) sum += table[tokens[at] * width + i];
      out[bag * width + i] = sum * scale;
    }
  }
}

export void twin(const uniform float table[], const uniform int tokens[], const uniform int starts[],
                 uniform float out[], uniform int bags, uniform int width) {
  PARALLEL(pool(table, tokens, starts, out, bags, width));
}
