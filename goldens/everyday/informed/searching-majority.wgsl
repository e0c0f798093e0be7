fn main_p(winner: f32, v: f32) -> bool {
  return v == winner;
}
