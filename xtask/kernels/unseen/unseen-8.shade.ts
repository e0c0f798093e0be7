"use typeshade";

// Least squares. The fit is the slope, the intercept and the largest error.
export function fitLine(xs: Float64Array, ys: Float64Array, fit: Float64Array): void {
  let meanX = 0;
  let meanY = 0;
  for (let i = 0; i < xs.length; i++) {
    meanX += xs[i];
    meanY += ys[i];
  }
  meanX /= xs.length;
  meanY /= xs.length;
  let covariance = 0;
  let variance = 0;
  for (let i = 0; i < xs.length; i++) {
    covariance += (xs[i] - meanX) * (ys[i] - meanY);
    variance += (xs[i] - meanX) * (xs[i] - meanX);
  }
  const slope = covariance / variance;
  const intercept = meanY - slope * meanX;
  let worst = 0;
  for (let i = 0; i < xs.length; i++) worst = Math.max(worst, Math.abs(ys[i] - slope * xs[i] - intercept));
  fit[0] = slope;
  fit[1] = intercept;
  fit[2] = worst;
}
