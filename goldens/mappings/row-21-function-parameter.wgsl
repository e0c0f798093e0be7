fn wave(t: f32) -> f32 {
  return t * t;
}

fn ramp(t: f32) -> f32 {
  return t * 3.0;
}

fn probe_wave(t: f32) -> f32 {
  return wave(t + 1.0) - wave(t);
}

fn probe_ramp(t: f32) -> f32 {
  return ramp(t + 1.0) - ramp(t);
}

fn main(t: f32) -> array<f32, 3> {
  return array<f32, 3>(probe_wave(t), probe_ramp(t), probe_wave(0.5));
}
