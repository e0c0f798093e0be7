fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}

fn main_p(q1: f32, fence: f32, q3: f32, v: f32) -> bool {
  return v < q1 - fence || v > q3 + fence;
}
