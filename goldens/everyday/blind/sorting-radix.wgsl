fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}

fn main_digit(exp_: i32, x: f32) -> i32 {
  return i32(floor(snapped_quotient_f32(x, f32(exp_)))) % 10;
}
