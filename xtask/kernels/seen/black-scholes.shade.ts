"use typeshade";

// The normal distribution, by Abramowitz and Stegun's polynomial.
function cumulative(x: number): number {
  const k = 1 / (1 + 0.2316419 * Math.abs(x));
  const series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  const tail = 0.39894228 * Math.exp(-0.5 * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

export function priceCalls(
  spots: Float32Array,
  strikes: Float32Array,
  years: Float32Array,
  prices: Float32Array,
  rate: number,
  volatility: number,
): void {
  for (let i = 0; i < prices.length; i++) {
    const spread = volatility * Math.sqrt(years[i]);
    const d = (Math.log(spots[i] / strikes[i]) + (rate + 0.5 * volatility * volatility) * years[i]) / spread;
    prices[i] = spots[i] * cumulative(d) - strikes[i] * Math.exp(-rate * years[i]) * cumulative(d - spread);
  }
}
