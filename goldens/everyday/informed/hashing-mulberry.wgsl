fn main_random(seed: ptr<function, i32>) -> f32 {
  let _new = *seed + 1831565813;
  *seed = _new;
  var t = _new;
  t = (t ^ i32(u32(t) >> 15u)) * (t | 1);
  t ^= t + (t ^ i32(u32(t) >> 7u)) * (t | 61);
  return f32(u32(t ^ i32(u32(t) >> 14u))) / 4294967300.0;
}

fn main(seed: f32, samples: f32) -> array<f32, 2> {
  var seed_1 = i32(seed);
  var hits = 0;
  for (var i = 0; i < i32(ceil(samples)); i++) {
    let _base = main_random(&seed_1);
    let _base_1 = main_random(&seed_1);
    if _base * _base + _base_1 * _base_1 < 1.0 {
      hits++;
    }
  }
  let result = main_random(&seed_1);
  return array<f32, 2>(4.0 * f32(hits) / samples, result);
}
