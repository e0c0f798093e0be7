struct Ray {
  origin: f32,
  speed: f32,
}

struct Arc {
  origin: f32,
  speed: f32,
}

fn Ray_at(self_: Ray, t: f32) -> f32 {
  return self_.origin + self_.speed * t;
}

fn Arc_at(self_: Arc, t: f32) -> f32 {
  return self_.origin + self_.speed * t * t;
}

fn Ray_new(origin: f32, speed: f32) -> Ray {
  var self_: Ray;
  self_.origin = origin;
  self_.speed = speed;
  return self_;
}

fn Arc_new(origin: f32, speed: f32) -> Arc {
  var self_: Arc;
  self_.origin = origin;
  self_.speed = speed;
  return self_;
}

fn main(origin: f32, speed: f32, t: f32) -> array<f32, 2> {
  let ray = Ray_new(origin, speed);
  let arc = Arc_new(origin, speed);
  return array<f32, 2>(Ray_at(ray, t), Arc_at(arc, t));
}
