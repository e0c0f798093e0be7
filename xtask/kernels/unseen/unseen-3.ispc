#include "tasks.isph"

task void countSteps(const uniform int starts[], uniform int steps[], uniform int count) {
  foreach (i = START(count) ... END(count)) {
    int n = starts[i];
    int taken = 0;
    while (n != 1) {
      n = select((n & 1) == 0, n >> 1, 3 * n + 1);
      taken++;
    }
    steps[i] = taken;
  }
}

export void twin(const uniform int starts[], uniform int steps[], uniform int count) {
  BALANCED(countSteps(starts, steps, count));
}
