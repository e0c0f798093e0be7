struct Hash {
  state: u32,
}

const EDGES = array<i32, 8>(0, 1, -1, 7, -7, 33, 2147483647, -2147483648);

fn Hash_add(self_: ptr<function, Hash>, word: u32) {
  (*self_).state = ((*self_).state ^ word) * 0x9e3779b1u;
  (*self_).state ^= (*self_).state >> 15u;
}

fn Hash_addSigned(self_: ptr<function, Hash>, words: vec2i) {
  Hash_add(self_, u32(words.x));
  Hash_add(self_, u32(words.y));
}

fn Hash_new() -> Hash {
  var self_: Hash;
  self_.state = 1u;
  return self_;
}

@fragment
fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let pixel = vec2u(position.xy);
  let a = EDGES[pixel.x % 8u];
  let b = EDGES[pixel.y % 8u] + i32(pixel.x / 128u);
  let m = u32(a) * (pixel.y / 8u + 1u);
  let n = u32(b);
  var hash = Hash_new();
  Hash_addSigned(&hash, vec2i(a / b, a % b));
  Hash_addSigned(&hash, vec2i(a, b) / vec2i(b, 3) + vec2i(a, b) % b);
  Hash_add(&hash, m / n + m % n);
  Hash_addSigned(&hash, vec2i(a << (n & 31u), a >> (n & 31u)));
  var running = vec2u(m, n);
  running >>= vec2u(n, m) & vec2u(31u);
  running /= n;
  Hash_addSigned(&hash, vec2i(running));
  let large = f32(a) * 4.0 + 0.75;
  Hash_add(&hash, u32(large) ^ u32(i32(large)));
  Hash_addSigned(&hash, vec2i(vec2f(_rem_pow2(f32(a % 100), 4.0), round(f32(b % 100) * 0.5))));
  Hash_addSigned(&hash, countOneBits(vec2i(a, b)) + countLeadingZeros(vec2i(b, a)));
  Hash_addSigned(&hash, firstLeadingBit(vec2i(a, b)) * 64 + firstTrailingBit(vec2i(a, b)));
  Hash_add(&hash, firstLeadingBit(m) + countTrailingZeros(m) + reverseBits(m));
  Hash_addSigned(&hash, extractBits(vec2i(a, b), pixel.x / 6u, pixel.y / 6u));
  Hash_add(&hash, insertBits(m, n, pixel.x / 6u, pixel.y / 6u) + extractBits(m, pixel.y / 6u, 9u));
  Hash_add(&hash, u32(dot(vec2i(a, b), vec2i(b, 3))) + abs(m) + u32(sign(a)));
  let less = vec2i(a, b) < vec2i(b, 5);
  Hash_addSigned(&hash, select(vec2i(1, 2), vec2i(a, b), less));
  Hash_add(&hash, u32(any(less)) + 2u * u32(all(!less)));
  Hash_add(&hash, pack4x8unorm(unpack4x8unorm(m)) ^ pack4x8snorm(unpack4x8snorm(m)));
  Hash_add(&hash, bitcast<u32>(ldexp(1.5, b % 100)) + bitcast<u32>(quantizeToF16(f32(a % 1000))));
  return vec4f(unpack4x8unorm(hash.state).xyz, 1.0);
}

fn _rem_pow2(x: f32, y: f32) -> f32 {
  let count = floor(abs(x) * bitcast<f32>(0x7f000000u - bitcast<u32>(y)));
  return bitcast<f32>(bitcast<u32>(abs(x) - count * y) | (bitcast<u32>(x) & 0x80000000u));
}
