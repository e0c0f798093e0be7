struct Stove {
  heat: f32,
}

fn Stove_capped(self_: Stove, x: f32) -> f32 {
  return min(x, 100.0);
}

fn Stove_warm(self_: ptr<function, Stove>, by: f32) {
  (*self_).heat = Stove_capped(*self_, (*self_).heat + by);
}

fn Stove_get_heat(self_: Stove) -> f32 {
  return self_.heat + 0.5;
}

fn Stove_new() -> Stove {
  var self_: Stove;
  self_.heat = 20.0;
  return self_;
}

fn main(by: f32) -> f32 {
  var stove = Stove_new();
  Stove_warm(&stove, by);
  Stove_warm(&stove, by);
  return Stove_get_heat(stove);
}
