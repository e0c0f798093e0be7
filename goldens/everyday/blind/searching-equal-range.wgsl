fn main_goRight(x: f32, v: f32) -> bool {
  return v < x;
}

fn main_goRight_1(x: f32, v: f32) -> bool {
  return v <= x;
}
