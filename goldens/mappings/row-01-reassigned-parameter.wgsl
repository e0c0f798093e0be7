fn boost(t: f32, times: i32) -> f32 {
  var t_1 = t;
  var times_1 = times;
  let before = t_1;
  while times_1 > 0 {
    t_1 = t_1 * 2.0;
    times_1--;
  }
  return t_1 - before;
}

fn main(t: f32, times: i32) -> array<f32, 3> {
  let gain = boost(t, times);
  return array<f32, 3>(gain, t, f32(times));
}
