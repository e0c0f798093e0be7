struct BloomFilter {
  bits: array<u32, 4>,
}

fn BloomFilter_new() -> BloomFilter {
  var self_: BloomFilter;
  self_.bits = array<u32, 4>();
  return self_;
}

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn BloomFilter_index_i32(self_: BloomFilter, key: f32, i: i32) -> u32 {
  return u32(low_bits_f32(key + f32(i * 101)) * -1640531535) >> 25u;
}

fn BloomFilter_add(self_: ptr<function, BloomFilter>, key: f32) {
  for (var i = 0; i < 3; i++) {
    let bit = BloomFilter_index_i32(*self_, key, i);
    (*self_).bits[i32(bit) >> 5u] |= u32(1 << u32(i32(bit) & 31));
  }
}

fn BloomFilter_has(self_: BloomFilter, key: f32) -> bool {
  for (var i = 0; i < 3; i++) {
    let bit = BloomFilter_index_i32(self_, key, i);
    if !((i32(self_.bits[i32(bit) >> 5u]) & (1 << u32(i32(bit) & 31))) != 0) {
      return false;
    }
  }
  return true;
}

fn main_p(filter_: BloomFilter, q: f32) -> bool {
  return BloomFilter_has(filter_, q);
}
