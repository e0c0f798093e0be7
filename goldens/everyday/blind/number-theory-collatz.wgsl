struct Struct_steps_peak {
  steps: f32,
  peak: f32,
}

fn main(n: f32) -> Struct_steps_peak {
  var n_1 = n;
  var steps = 0;
  var peak = n_1;
  while !(n_1 == 1.0) {
    n_1 = select(3.0 * n_1 + 1.0, n_1 / 2.0, _rem_pow2(n_1, 2.0) == 0.0);
    peak = max(peak, n_1);
    steps++;
  }
  return Struct_steps_peak(f32(steps), peak);
}

fn _rem_pow2(x: f32, y: f32) -> f32 {
  let count = floor(abs(x) * bitcast<f32>(0x7f000000u - bitcast<u32>(y)));
  return bitcast<f32>(bitcast<u32>(abs(x) - count * y) | (bitcast<u32>(x) & 0x80000000u));
}
