struct Rod {
  diffusivity: f32,
  spacing: f32,
}

fn Rod_change(self_: Rod, left: f32, here: f32, right: f32, dt: f32) -> f32 {
  return self_.diffusivity * dt * (left - 2.0 * here + right) / (self_.spacing * self_.spacing);
}
