fn main_peek(acc: f32, by: f32) -> f32 {
  return acc * by;
}

fn main(start: f32, k: f32) -> array<f32, 3> {
  var acc = start;
  let first = main_peek(acc, k);
  acc += 10.0;
  let second = main_peek(acc, k);
  var third = 0.0;
  {
    let acc_1 = 1000.0;
    third = main_peek(acc, 1.0) + acc_1;
  }
  return array<f32, 3>(first, second, third);
}
