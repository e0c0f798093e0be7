struct Rect {
  w: f32,
  h: f32,
}

fn scale(x: f32) -> f32 {
  return x * 2.0;
}

fn area(rect: Rect) -> f32 {
  return rect.w * rect.h;
}

fn doubled(rect: Rect) -> Rect {
  return Rect(scale(rect.w), scale(rect.h));
}
