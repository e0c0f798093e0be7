#include "tasks.isph"

task void crossFade(const uniform float from[], const uniform float to[], const uniform float progress[],
                    uniform float out[], uniform float low, uniform float high, uniform int count) {
  uniform float scale = 1 / (high - low);
  foreach (i = START(count) ... END(count)) {
    float t = clamp((progress[i] - low) * scale, 0.0f, 1.0f);
    float eased = t * t * t * (t * (6 * t - 15) + 10);
    out[i] = from[i] + eased * (to[i] - from[i]);
  }
}

export void twin(const uniform float from[], const uniform float to[], const uniform float progress[],
                 uniform float out[], uniform float low, uniform float high, uniform int count) {
  PARALLEL(crossFade(from, to, progress, out, low, high, count));
}
