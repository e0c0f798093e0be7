struct Body {
  mass: f32,
  drag: f32,
}

struct Counts {
  mass: u32,
  drag: u32,
}

fn pull(body: Body) -> f32 {
  return body.mass - body.drag;
}

fn reordered(m: f32, drag: f32) -> Body {
  return Body(pull(Body(m, 1.0)), drag);
}

fn sameNames(n: u32) -> Counts {
  return Counts(n, 0xffffffffu);
}
