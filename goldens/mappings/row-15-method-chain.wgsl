struct Pen {
  x: f32,
  lift: f32,
}

fn Pen_up(self_: ptr<function, Pen>) -> Pen {
  (*self_).lift *= 2.0;
  return *self_;
}

fn Pen_go(self_: ptr<function, Pen>, d: f32) -> Pen {
  (*self_).x += d * (*self_).lift;
  return *self_;
}

fn Pen_reach(self_: Pen) -> f32 {
  return self_.x + self_.lift;
}

fn Pen_new() -> Pen {
  var self_: Pen;
  self_.x = 0.0;
  self_.lift = 1.0;
  return self_;
}

fn statement(d: f32) -> array<f32, 2> {
  var pen = Pen_new();
  Pen_up(&pen);
  Pen_go(&pen, d);
  Pen_go(&pen, 1.0);
  Pen_up(&pen);
  Pen_go(&pen, d);
  return array<f32, 2>(pen.x, pen.lift);
}

fn nested(d: f32) -> array<f32, 2> {
  var pen = Pen_new();
  let go = Pen_go(&pen, d);
  let seen = 100.0 + Pen_reach(go);
  return array<f32, 2>(seen, pen.x);
}
