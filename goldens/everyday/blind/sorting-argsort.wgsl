fn main_f(v_: f32, i: i32) -> f32 {
  return f32(i);
}
