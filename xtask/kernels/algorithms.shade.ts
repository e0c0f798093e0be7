"use typeshade";

function relax(from: f32[], to: f32[], side: i32): void {
  for (let y = 1; y < side - 1; y++) {
    for (let x = 1; x < side - 1; x++) {
      const i = y * side + x;
      to[i] = 0.25 * (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]);
    }
  }
}

export function stencil(a: f32[], b: f32[], side: i32, steps: i32): void {
  for (let step = 0; step < steps; step += 2) {
    relax(a, b, side);
    relax(b, a, side);
  }
}

export function scan(counts: i32[], sums: i32[]): void {
  let total = 0;
  for (let i = 0; i < counts.length; i++) {
    total += counts[i];
    sums[i] = total;
  }
}

export function sort(values: f32[], sorted: f32[]): void {
  for (let i = 0; i < values.length; i++) sorted[i] = values[i];
  sorted.sort((a, b) => a - b);
}

// Its comparator is no single key.
export function mergeSort(values: f32[], sorted: f32[]): void {
  for (let i = 0; i < values.length; i++) sorted[i] = values[i];
  sorted.sort((a, b) => Math.floor(a) - Math.floor(b) || a - b);
}

export function scatter(keys: i32[], values: f32[], cells: f32[]): void {
  for (let i = 0; i < keys.length; i++) cells[keys[i]] += values[i];
}
