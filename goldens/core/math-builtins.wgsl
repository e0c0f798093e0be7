fn _mod(x: f32, y: f32) -> f32 {
  return x - y * floor(x / y);
}

fn rounding(x: f32) -> array<f32, 7> {
  return array<f32, 7>(floor(x), ceil(x), trunc(x), round(x), abs(x), sign(x), fract(x));
}

fn ranges(x: f32, lo: f32, hi: f32) -> array<f32, 5> {
  return array<f32, 5>(min(x, lo), max(x, hi), clamp(x, lo, hi), step(lo, x), mix(lo, hi, 0.25));
}

fn remainders(x: f32, y: f32) -> array<f32, 2> {
  return array<f32, 2>(x % y, _mod(x, y));
}

fn smoothFunctions(x: f32) -> array<f32, 7> {
  return array<f32, 7>(sqrt(x), sin(x), cos(x), exp(x), log2(x), length(vec2f(x, 3.0)), pow(x, 1.5) * 3.1415927);
}
