"use typeshade";

export function stretch(xs: array<f32, 2>): array<f32, 4> {
  const wide = array<f32, 4>();
  for (let i = 0; i < 4; i++) wide[i] = xs[i / 2];
  return wide;
}

export function stairs(n: i32): vec2 {
  let truncated = 0.0;
  let exact = 0.0;
  for (let i = 0; i < n; i++) {
    truncated += f32(i / 4);
    exact += i / 4;
  }
  return vec2(truncated, exact);
}
