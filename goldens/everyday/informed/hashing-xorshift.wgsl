struct Rng {
  state: i32,
}

fn Rng_next(self_: ptr<function, Rng>) -> f32 {
  (*self_).state ^= (*self_).state << 13u;
  (*self_).state ^= i32(u32((*self_).state) >> 17u);
  (*self_).state ^= (*self_).state << 5u;
  return f32(u32((*self_).state)) / 4294967300.0;
}

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn Rng_new(seed: f32) -> Rng {
  var self_: Rng;
  self_.state = i32(select(0x92d68ca2u, u32(low_bits_f32(seed)), abs(seed) > 0.0));
  return self_;
}

fn main(seed: f32) -> array<f32, 3> {
  var rng = Rng_new(seed);
  let next = Rng_next(&rng);
  let next_1 = Rng_next(&rng);
  let next_2 = Rng_next(&rng);
  return array<f32, 3>(next, next_1, floor(next_2 * 6.0) + 1.0);
}
