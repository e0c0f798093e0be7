struct Optional_f32 {
  value: f32,
  present: bool,
}

struct SpringConfig {
  stiffness: f32,
  damping: f32,
  mass: Optional_f32,
}

fn main(start: f32, config: SpringConfig, duration: f32) -> array<f32, 2> {
  let stiffness = config.stiffness;
  let damping = config.damping;
  let mass = select(1.0, config.mass.value, config.mass.present);
  let dt = 0.015625;
  var position = start;
  var velocity = 0.0;
  for (var t = 0.0; t < duration; t += dt) {
    let force = -stiffness * position - damping * velocity;
    velocity += force / mass * dt;
    position += velocity * dt;
  }
  return array<f32, 2>(position, velocity);
}
