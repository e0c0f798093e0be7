"use typeshade";

// Each pixel hashes the operations that GLSL leaves open or lacks, so one wrong bit shows.

const EDGES: array<i32, 8> = [0, 1, -1, 7, -7, 33, 2147483647, -2147483648];

class Hash {
  state: u32 = 1;

  add(word: u32): void {
    this.state = (this.state ^ word) * 0x9e3779b1;
    this.state ^= this.state >> 15;
  }

  addSigned(words: vec2i): void {
    this.add(u32(words.x));
    this.add(u32(words.y));
  }
}

@fragment
export function fs(@builtin("position") position: vec4): vec4 {
  const pixel = vec2u(position.xy);
  const a = EDGES[pixel.x % 8];
  const b = EDGES[pixel.y % 8] + i32(pixel.x / 128);
  const m = u32(a) * (pixel.y / 8 + 1);
  const n = u32(b);
  const hash = new Hash();

  hash.addSigned(vec2i(a / b, a % b));
  hash.addSigned(vec2i(a, b) / vec2i(b, 3) + vec2i(a, b) % b);
  hash.add(m / n + m % n);
  hash.addSigned(vec2i(a << n, a >> n));
  let running = vec2u(m, n);
  running >>= vec2u(n, m);
  running /= n;
  hash.addSigned(vec2i(running));

  const large = f32(a) * 4.0 + 0.75;
  hash.add(u32(large) ^ u32(i32(large)));
  hash.addSigned(vec2i(vec2(f32(a % 100) % 4.0, round(f32(b % 100) * 0.5))));

  hash.addSigned(countOneBits(vec2i(a, b)) + countLeadingZeros(vec2i(b, a)));
  hash.addSigned(firstLeadingBit(vec2i(a, b)) * 64 + firstTrailingBit(vec2i(a, b)));
  hash.add(firstLeadingBit(m) + countTrailingZeros(m) + reverseBits(m));
  hash.addSigned(extractBits(vec2i(a, b), pixel.x / 6, pixel.y / 6));
  hash.add(insertBits(m, n, pixel.x / 6, pixel.y / 6) + extractBits(m, pixel.y / 6, 9));
  hash.add(u32(dot(vec2i(a, b), vec2i(b, 3))) + abs(m) + u32(sign(a)));

  const less = vec2i(a, b) < vec2i(b, 5);
  hash.addSigned(select(vec2i(1, 2), vec2i(a, b), less));
  hash.add(u32(any(less)) + 2 * u32(all(!less)));
  hash.add(pack4x8unorm(unpack4x8unorm(m)) ^ pack4x8snorm(unpack4x8snorm(m)));
  hash.add(bitcast<u32>(ldexp(1.5, b % 100)) + bitcast<u32>(quantizeToF16(f32(a % 1000))));

  return vec4(unpack4x8unorm(hash.state).xyz, 1.0);
}
