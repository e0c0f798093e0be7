fn main_p(c: f32) -> bool {
  return c > 0.0;
}

fn main_f(total: f32, c: f32) -> f32 {
  return c / total;
}
