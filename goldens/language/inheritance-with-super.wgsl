struct Square {
  id: i32,
  scale: f32,
  side: f32,
}

struct Frame {
  id: i32,
  scale: f32,
  side: f32,
  hole: f32,
}

fn Square_area(self_: Square) -> f32 {
  return self_.side * self_.side;
}

fn Frame_super_Square_area(self_: Frame) -> f32 {
  return self_.side * self_.side;
}

fn Frame_area(self_: Frame) -> f32 {
  return Frame_super_Square_area(self_) - self_.hole;
}

fn Frame_super_Shape_grow(self_: ptr<function, Frame>, by: f32) {
  (*self_).scale += by;
}

fn Frame_grow(self_: ptr<function, Frame>, by: f32) {
  Frame_super_Shape_grow(self_, by * 2.0);
  (*self_).hole += by;
}

fn Square_super_Shape_new(self_: ptr<function, Square>, id: i32) {
  (*self_).scale = 1.0;
  (*self_).id = id;
}

fn Square_new(id: i32, side: f32) -> Square {
  var self_: Square;
  Square_super_Shape_new(&self_, id + 1);
  self_.side = side;
  return self_;
}

fn Frame_super_Shape_new(self_: ptr<function, Frame>, id: i32) {
  (*self_).scale = 1.0;
  (*self_).id = id;
}

fn Frame_new(id: i32, side: f32) -> Frame {
  var self_: Frame;
  Frame_super_Shape_new(&self_, id + 1);
  self_.side = side;
  self_.hole = 1.0;
  return self_;
}

fn Square_grow(self_: ptr<function, Square>, by: f32) {
  (*self_).scale += by;
}

fn Square_weight(self_: Square) -> f32 {
  return Square_area(self_) * self_.scale;
}

fn Frame_weight(self_: Frame) -> f32 {
  return Frame_area(self_) * self_.scale;
}

fn main(side: f32, by: f32) -> array<f32, 3> {
  var square = Square_new(1, side);
  var frame = Frame_new(10, side);
  Square_grow(&square, by);
  Frame_grow(&frame, by);
  return array<f32, 3>(Square_weight(square), Frame_weight(frame), f32(square.id + frame.id));
}
