struct Geo_Span {
  lo: f32,
  hi: f32,
}

const SCALE: f32 = 1000.0;
const Geo_SCALE: f32 = 2.0;

fn Geo_size(x: f32) -> f32 {
  return x * Geo_SCALE;
}

fn Geo_Span_width(self_: Geo_Span) -> f32 {
  return Geo_size(self_.hi - self_.lo);
}

fn Geo_Fine_size(x: f32) -> f32 {
  return Geo_size(x) + 0.5;
}

fn Geo_twice(x: f32) -> f32 {
  return Geo_size(Geo_size(x));
}

fn Geo_Span_new(lo: f32, hi: f32) -> Geo_Span {
  var self_: Geo_Span;
  self_.lo = lo;
  self_.hi = hi;
  return self_;
}

fn main(x: f32) -> array<f32, 4> {
  let span = Geo_Span_new(1.0, x);
  return array<f32, 4>(Geo_Span_width(span), Geo_Fine_size(x), Geo_twice(x), SCALE + Geo_SCALE * x);
}
