fn middle(xs: array<f32, 3>) -> f32 {
  return xs[1];
}

fn rotated(p: f32, q: f32, r: f32) -> array<f32, 3> {
  let xs = array<f32, 3>(p, q, r);
  return array<f32, 3>(xs[2], xs[0], middle(array<f32, 3>(r, q * 2.0, p)));
}

fn pair(n: u32) -> array<u32, 2> {
  return array<u32, 2>(0xffffffffu, n);
}
