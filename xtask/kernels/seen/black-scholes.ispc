#include "tasks.isph"

static inline float cumulative(float x) {
  float k = 1 / (1 + 0.2316419f * abs(x));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return select(x > 0, 1 - tail, tail);
}

task void price(const uniform float spots[], const uniform float strikes[], const uniform float years[],
                uniform float prices[], uniform float rate, uniform float volatility, uniform int count) {
  foreach (i = START(count) ... END(count)) {
    float spread = volatility * sqrt(years[i]);
    float d = (log(spots[i] / strikes[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    prices[i] = spots[i] * cumulative(d) - strikes[i] * exp(-rate * years[i]) * cumulative(d - spread);
  }
}

export void twin(const uniform float spots[], const uniform float strikes[], const uniform float years[],
                 uniform float prices[], uniform float rate, uniform float volatility, uniform int count) {
  PARALLEL(price(spots, strikes, years, prices, rate, volatility, count));
}
