fn main_f(x: f32) -> i32 {
  return i32(x) * 2;
}

fn array_map_main_f(list: array<f32, 3>) -> array<i32, 3> {
  var out: array<i32, 3>;
  for (var i = 0; i < 3; i++) {
    out[i] = main_f(list[i]);
  }
  return out;
}

fn main(xs: array<f32, 3>, k: i32) -> array<i32, 4> {
  let counts = array_map_main_f(xs);
  var edited = counts;
  edited[0] = k;
  return array<i32, 4>(counts[0], edited[0], edited[2], 3);
}
