struct Rect {
  w: f32,
  h: f32,
}

const Unit_Foot: i32 = 1;
const PER_FOOT: f32 = 12.0;

fn scale(x: f32) -> f32 {
  return x + 1000.0;
}

fn area(rect: Rect) -> f32 {
  return rect.w * rect.h;
}

fn scale_1(x: f32) -> f32 {
  return x * 2.0;
}

fn doubled(rect: Rect) -> Rect {
  return Rect(scale_1(rect.w), scale_1(rect.h));
}

fn toInches(x: f32, unit: i32) -> f32 {
  return select(x, x * PER_FOOT, unit == Unit_Foot);
}

fn main(w: f32, h: f32) -> array<f32, 4> {
  let rect = Rect(w, h);
  return array<f32, 4>(area(rect), area(doubled(rect)), scale(toInches(w, Unit_Foot)), PER_FOOT);
}
