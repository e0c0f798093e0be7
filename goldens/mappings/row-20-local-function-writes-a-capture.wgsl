fn main_poke(acc: ptr<function, f32>, by: f32) {
  *acc = *acc * 2.0 + by;
}

fn main_twice(acc: ptr<function, f32>) {
  main_poke(acc, 1.0);
  main_poke(acc, 1.0);
}

fn main(start: f32, k: f32) -> array<f32, 2> {
  var acc = start;
  main_poke(&acc, k);
  let first = acc;
  main_twice(&acc);
  return array<f32, 2>(first, acc);
}
