"use typeshade";

// A network with one hidden layer learns which of two spirals a point lies on.

const HIDDEN = 32;

// For each hidden unit, `weights` has two for the point, a bias, and one for the output.
function score(weights: f32[], point: vec2): f32 {
  let sum = 0.0;
  for (let unit = 0; unit < HIDDEN; unit++) {
    const drive = weights[4 * unit] * point.x + weights[4 * unit + 1] * point.y + weights[4 * unit + 2];
    sum += weights[4 * unit + 3] * tanh(drive);
  }
  return sum;
}

// The mean cross entropy, for labels that are 1 or -1.
function loss(weights: f32[], points: vec2[], labels: f32[]): f32 {
  let total = 0.0;
  for (let i = 0; i < points.length; i++) total += log1p(exp(-labels[i] * score(weights, points[i])));
  return total / points.length;
}

// Takes steps of Adam, and gives the last loss.
export function train(weights: f32[], points: vec2[], labels: f32[], steps: i32): f32 {
  const slope = new Float32Array(weights.length);
  const mean = new Float32Array(weights.length);
  const spread = new Float32Array(weights.length);
  let last = 0.0;
  for (let step = 0; step < steps; step++) {
    last = grad(loss)(weights, points, labels, slope);
    for (let i = 0; i < weights.length; i++) {
      mean[i] = mix(mean[i], slope[i], 0.1);
      spread[i] = mix(spread[i], slope[i] ** 2, 0.01);
      weights[i] -= (0.05 * mean[i]) / (sqrt(spread[i]) + 1e-8);
    }
  }
  return last;
}

export function accuracy(weights: f32[], points: vec2[], labels: f32[]): f32 {
  let right = 0;
  for (let i = 0; i < points.length; i++) if (labels[i] * score(weights, points[i]) > 0) right++;
  return right / points.length;
}
