fn main_compare(a: f32, b: f32) -> f32 {
  return a - b;
}

fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}
