struct Player {
  id: f32,
  score: f32,
  time: f32,
}

const CHUNK: i32 = 8;

fn main_compare(a: Player, b: Player) -> f32 {
  let _value = b.score - a.score;
  return select(a.time - b.time, _value, abs(_value) > 0.0);
}

fn prelude_sort_unsized_Player_main_compare_p(fault: u32) -> bool {
  return fault != 0u;
}

fn slice_bound(bound: i32, length_: i32) -> i32 {
  return select(min(bound, length_), max(length_ + bound, 0), bound < 0);
}

fn main_f(p: Player) -> f32 {
  return p.id;
}
