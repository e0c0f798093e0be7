struct Rect {
  x: f32,
  y: f32,
  w: f32,
  h: f32,
}

fn area(r: Rect) -> f32 {
  return r.w * r.h;
}

fn main(a: Rect, b: Rect) -> f32 {
  let w = min(a.x + a.w, b.x + b.w) - max(a.x, b.x);
  let h = min(a.y + a.h, b.y + b.h) - max(a.y, b.y);
  if w <= 0.0 || h <= 0.0 {
    return 0.0;
  }
  let overlap = w * h;
  return overlap / (area(a) + area(b) - overlap);
}
