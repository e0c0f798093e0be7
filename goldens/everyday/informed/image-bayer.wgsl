const BAYER = array<array<f32, 2>, 2>(array<f32, 2>(0.0, 2.0), array<f32, 2>(3.0, 1.0));

fn main_f(w: i32, p: f32, i: i32) -> f32 {
  let threshold = (BAYER[i / w % 2][i % w % 2] + 1.0) / 5.0;
  return select(0.0, 1.0, p / 255.0 > threshold);
}
