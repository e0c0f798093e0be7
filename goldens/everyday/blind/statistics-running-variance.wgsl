struct RunningStats {
  count: i32,
  mean: f32,
  m2: f32,
}

fn RunningStats_get_variance(self_: RunningStats) -> f32 {
  return select(0.0, self_.m2 / f32(self_.count - 1), self_.count > 1);
}

fn RunningStats_new() -> RunningStats {
  var self_: RunningStats;
  self_.count = 0;
  self_.mean = 0.0;
  self_.m2 = 0.0;
  return self_;
}

fn RunningStats_add(self_: ptr<function, RunningStats>, x: f32) {
  (*self_).count++;
  let delta = x - (*self_).mean;
  (*self_).mean += delta / f32((*self_).count);
  (*self_).m2 += delta * (x - (*self_).mean);
}
