struct Vec {
  x: f32,
  y: f32,
}

struct Optional_Vec {
  value: Vec,
  present: bool,
}

const EPSILON: f32 = 0.000001;

fn main(a: Vec, b: Vec, c: Vec, d: Vec) -> Optional_Vec {
  let denom = (b.x - a.x) * (d.y - c.y) - (b.y - a.y) * (d.x - c.x);
  if abs(denom) < EPSILON {
    return Optional_Vec();
  }
  let t = ((c.x - a.x) * (d.y - c.y) - (c.y - a.y) * (d.x - c.x)) / denom;
  let u = ((c.x - a.x) * (b.y - a.y) - (c.y - a.y) * (b.x - a.x)) / denom;
  if t < 0.0 || t > 1.0 || u < 0.0 || u > 1.0 {
    return Optional_Vec();
  }
  return Optional_Vec(Vec(a.x + t * (b.x - a.x), a.y + t * (b.y - a.y)), true);
}
