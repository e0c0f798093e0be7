struct Lamp {
  level: f32,
}

fn Lamp_fade(self_: Lamp, t: f32) -> f32 {
  return self_.level * (1.0 - t);
}

fn Lamp_dim(self_: ptr<function, Lamp>, by: f32) {
  (*self_).level -= by;
}

fn Lamp_new() -> Lamp {
  var self_: Lamp;
  self_.level = 8.0;
  return self_;
}

fn main(t: f32, by: f32) -> array<f32, 2> {
  var lamp = Lamp_new();
  let before = Lamp_fade(lamp, t);
  Lamp_dim(&lamp, by);
  return array<f32, 2>(before, Lamp_fade(lamp, t));
}
