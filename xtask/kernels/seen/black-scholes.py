from twins import Cuda, Job, Tensor

SOURCE = r"""
__device__ float cumulative(float x) {
  float k = 1 / (1 + 0.2316419f * fabsf(x));
  float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                 k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

KERNEL price(IN(float) spots, IN(float) strikes, IN(float) years, OUT(float) prices, float rate,
             float volatility, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float spread = volatility * sqrtf(years[i]);
  float drift = (rate + 0.5f * volatility * volatility) * years[i];
  float d = (logf(spots[i] / strikes[i]) + drift) / spread;
  float discounted = strikes[i] * expf(-rate * years[i]);
  prices[i] = spots[i] * cumulative(d) - discounted * cumulative(d - spread);
}
"""


def variants(
    spots: Tensor,
    strikes: Tensor,
    years: Tensor,
    prices: Tensor,
    rate: float,
    volatility: float,
    count: int,
) -> dict[str, Job]:
    arguments = (spots, strikes, years, prices, rate, volatility, count)
    return {"CUDA": Cuda(SOURCE).job("price", count, *arguments)}
