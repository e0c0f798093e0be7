struct Rect {
  w: f32,
  h: f32,
}

const PER_FOOT: f32 = 12.0;
const Unit_Foot: i32 = 1;

fn area(rect: Rect) -> f32 {
  return rect.w * rect.h;
}

fn scale(x: f32) -> f32 {
  return x * 2.0;
}

fn doubled(rect: Rect) -> Rect {
  return Rect(scale(rect.w), scale(rect.h));
}

fn toInches(x: f32, unit: i32) -> f32 {
  return select(x, x * PER_FOOT, unit == Unit_Foot);
}
