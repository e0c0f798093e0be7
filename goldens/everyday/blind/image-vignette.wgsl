fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}

fn smoothstep_i32(edge0: f32, edge1: i32, x: f32) -> f32 {
  let t = min(max((x - edge0) / (f32(edge1) - edge0), 0.0), 1.0);
  return t * t * (3.0 - 2.0 * t);
}
