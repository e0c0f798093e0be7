struct Tint {
  warm: f32,
}

struct Lamp {
  watts: f32,
  writes: f32,
  shade: Tint,
}

fn Lamp_get_lux(self_: Lamp) -> f32 {
  return self_.watts * 4.0;
}

fn Lamp_set_lux(self_: ptr<function, Lamp>, k: f32) {
  (*self_).watts = k * 0.25;
  (*self_).writes += 1.0;
}

fn Lamp_get_tint(self_: Lamp) -> Tint {
  return self_.shade;
}

fn Lamp_new() -> Lamp {
  var self_: Lamp;
  self_.watts = 1.0;
  self_.writes = 0.0;
  self_.shade = Tint(0.5);
  return self_;
}

fn main(k: f32) -> array<f32, 3> {
  var lamp = Lamp_new();
  Lamp_set_lux(&lamp, k);
  Lamp_set_lux(&lamp, Lamp_get_lux(lamp) + 2.0);
  return array<f32, 3>(Lamp_get_lux(lamp), lamp.watts, lamp.writes);
}

fn copied(k: f32) -> array<f32, 2> {
  let lamp = Lamp_new();
  var tint = Lamp_get_tint(lamp);
  tint.warm = k;
  return array<f32, 2>(tint.warm, lamp.shade.warm);
}
