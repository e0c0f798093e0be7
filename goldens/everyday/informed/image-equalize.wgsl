fn main_p(c: f32) -> bool {
  return c > 0.0;
}

fn array_findIndex_main_p(list: array<f32, 8>) -> i32 {
  var acc = -1;
  for (var i = 0; i < 8; i++) {
    if main_p(list[i]) {
      acc = i;
      break;
    }
  }
  return acc;
}

fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}
