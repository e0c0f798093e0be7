struct main_Running {
  n: i32,
  mean: f32,
  m2: f32,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

fn main_Running_new() -> main_Running {
  var self_: main_Running;
  self_.n = 0;
  self_.mean = 0.0;
  self_.m2 = 0.0;
  return self_;
}

fn main_Running_add(self_: ptr<function, main_Running>, x: f32) {
  let d = x - (*self_).mean;
  let mean = (*self_).mean;
  let _new = (*self_).n + 1;
  (*self_).n = _new;
  (*self_).mean = mean + d / f32(_new);
  (*self_).m2 += d * (x - (*self_).mean);
}

fn main_Running_variance(self_: main_Running) -> Optional_f32 {
  var chosen: Optional_f32;
  if self_.n > 1 {
    chosen = Optional_f32(self_.m2 / f32(self_.n - 1), true);
  } else {
    chosen = Optional_f32();
  }
  return chosen;
}
