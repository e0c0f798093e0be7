struct Player {
  id: f32,
  score: f32,
  time: f32,
}

fn main_compare(a: Player, b: Player) -> f32 {
  let _value = b.score - a.score;
  return select(a.time - b.time, _value, abs(_value) > 0.0);
}

fn slice_bound(bound: i32, length_: i32) -> i32 {
  return select(min(bound, length_), max(length_ + bound, 0), bound < 0);
}

fn main_f(p: Player) -> f32 {
  return p.id;
}
