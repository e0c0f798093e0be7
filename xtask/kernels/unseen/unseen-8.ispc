#include "tasks.isph"

struct Pair { double x, y; };

static inline uniform Pair sumOfPairs(const uniform Pair parts[]) {
  uniform Pair sum = {0, 0};
  for (uniform int part = 0; part < threadCount(); part++) {
    sum.x += parts[part].x;
    sum.y += parts[part].y;
  }
  return sum;
}

task void add(const uniform double xs[], const uniform double ys[], uniform int count, uniform Pair parts[]) {
  double x = 0, y = 0;
  foreach (i = START(count) ... END(count)) {
    x += xs[i];
    y += ys[i];
  }
  parts[taskIndex].x = reduce_add(x);
  parts[taskIndex].y = reduce_add(y);
}

task void addMoments(const uniform double xs[], const uniform double ys[], uniform int count, uniform double meanX,
                     uniform double meanY, uniform Pair parts[]) {
  double variance = 0, covariance = 0;
  foreach (i = START(count) ... END(count)) {
    variance += (xs[i] - meanX) * (xs[i] - meanX);
    covariance += (xs[i] - meanX) * (ys[i] - meanY);
  }
  parts[taskIndex].x = reduce_add(variance);
  parts[taskIndex].y = reduce_add(covariance);
}

task void findWorst(const uniform double xs[], const uniform double ys[], uniform int count, uniform double slope,
                    uniform double intercept, uniform double errors[]) {
  double worst = 0;
  foreach (i = START(count) ... END(count)) worst = max(worst, abs(ys[i] - slope * xs[i] - intercept));
  errors[taskIndex] = reduce_max(worst);
}

export void twin(const uniform double xs[], const uniform double ys[], uniform double fit[], uniform int count) {
  uniform Pair parts[MAX_THREADS];
  PARALLEL(add(xs, ys, count, parts));
  uniform Pair sum = sumOfPairs(parts);
  uniform double meanX = sum.x / count, meanY = sum.y / count;
  PARALLEL(addMoments(xs, ys, count, meanX, meanY, parts));
  uniform Pair moments = sumOfPairs(parts);
  fit[0] = moments.y / moments.x;
  fit[1] = meanY - fit[0] * meanX;
  uniform double errors[MAX_THREADS];
  PARALLEL(findWorst(xs, ys, count, fit[0], fit[1], errors));
  fit[2] = 0;
  for (uniform int part = 0; part < threadCount(); part++) fit[2] = max(fit[2], errors[part]);
}
