"use typeshade";

// The losses of `cargo xtask bench grad`. Their twins are in `peers/gradients.py`.

// A membrane of pendulums swings for some steps, and should end in a given shape.
export function simulation(start: f32[], target: f32[], side: i32, steps: i32): f32 {
  const dt = 0.1;
  const u = start.slice();
  const v = new Float32Array(u.length);
  for (let step = 0; step < steps; step++) {
    for (let y = 1; y < side - 1; y++) {
      for (let x = 1; x < side - 1; x++) {
        const i = y * side + x;
        v[i] += dt * (u[i - 1] + u[i + 1] + u[i - side] + u[i + side] - 4 * u[i] - Math.sin(u[i]));
      }
    }
    for (let i = 0; i < u.length; i++) u[i] += dt * v[i];
  }
  let total = 0.0;
  for (let i = 0; i < u.length; i++) total += (u[i] - target[i]) ** 2;
  return total;
}
export const simulationGradient = grad(simulation);

// A ring of springs that stiffen.
export function ring(start: f32[], target: f32[], steps: i32): f32 {
  const n = start.length;
  const u = start.slice();
  const v = new Float32Array(n);
  for (let step = 0; step < steps; step++) {
    for (let i = 0; i < n; i++) {
      const left = u[(i + n - 1) % n] - u[i];
      const right = u[(i + 1) % n] - u[i];
      v[i] += 0.1 * (left + right + left ** 3 + right ** 3);
    }
    for (let i = 0; i < n; i++) u[i] += 0.1 * v[i];
  }
  let total = 0.0;
  for (let i = 0; i < n; i++) total += (u[i] - target[i]) ** 2;
  return total;
}
export const ringGradient = grad(ring);

// A robust loss with a weight for each element.
export function elements(w: f32[], xs: f32[], ys: f32[]): f32 {
  let total = 0.0;
  for (let i = 0; i < w.length; i++) {
    const miss = Math.tanh(w[i] * xs[i]) - ys[i];
    total += Math.log(1 + miss * miss);
  }
  return total / w.length;
}
export const elementsGradient = grad(elements);

// The weights come from a table.
export function table(w: f32[], pick: i32[], ys: f32[]): f32 {
  let total = 0.0;
  for (let i = 0; i < ys.length; i++) total += (Math.tanh(w[pick[i]]) - ys[i]) ** 2;
  return total;
}
export const tableGradient = grad(table);

function dense(out: f32[], input: f32[], weights: f32[], rows: i32, from: i32, to: i32): void {
  for (let row = 0; row < rows; row++) {
    for (let j = 0; j < to; j++) {
      let sum = 0.0;
      for (let k = 0; k < from; k++) sum += input[row * from + k] * weights[k * to + j];
      out[row * to + j] = Math.tanh(sum);
    }
  }
}

// Two layers, each as wide as the input.
export function network(first: f32[], second: f32[], xs: f32[], ys: f32[], width: i32): f32 {
  const rows = i32(xs.length) / width;
  const hidden = new Float32Array(xs.length);
  const out = new Float32Array(xs.length);
  dense(hidden, xs, first, rows, width, width);
  dense(out, hidden, second, rows, width, width);
  let total = 0.0;
  for (let i = 0; i < out.length; i++) total += (out[i] - ys[i]) ** 2;
  return total;
}
export const networkGradient = grad(network, "first", "second");
