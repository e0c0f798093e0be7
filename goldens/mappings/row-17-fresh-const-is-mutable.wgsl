struct Pen {
  height: f32,
}

fn Pen_up(self_: ptr<function, Pen>, by: f32) {
  (*self_).height += by;
}

fn Pen_new() -> Pen {
  var self_: Pen;
  self_.height = 1.0;
  return self_;
}

fn main(by: f32) -> array<f32, 2> {
  var pen = Pen_new();
  Pen_up(&pen, by);
  pen.height *= 2.0;
  Pen_up(&pen, by);
  var marks = array<f32, 2>(0.0, by);
  marks[0] = pen.height;
  return marks;
}
