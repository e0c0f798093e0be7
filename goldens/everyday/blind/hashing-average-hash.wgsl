fn averageHash_f(a: f32, b: f32) -> f32 {
  return a + b;
}

fn averageHash_f_1(avg: f32, bits: i32, p: f32) -> i32 {
  return (bits << 1u) | select(0, 1, p > avg);
}

fn popcount_i32_f32(x: i32) -> f32 {
  var x_1 = x;
  var n = 0;
  for (; x_1 != 0; x_1 &= x_1 - 1) {
    n++;
  }
  return f32(n);
}
