const KX = array<array<f32, 3>, 3>(array<f32, 3>(-1.0, 0.0, 1.0), array<f32, 3>(-2.0, 0.0, 2.0), array<f32, 3>(-1.0, 0.0, 1.0));

fn main_clampTo(v: i32, n: i32) -> i32 {
  return min(max(v, 0), n - 1);
}
