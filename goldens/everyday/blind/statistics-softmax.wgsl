fn main_f(max_: f32, v: f32) -> f32 {
  return exp(v - max_);
}

fn main_f_1(total: f32, e: f32) -> f32 {
  return e / total;
}
