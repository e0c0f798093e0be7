struct Struct_cx_cy_cell_towardZero {
  cx: f32,
  cy: f32,
  cell: f32,
  towardZero: i32,
}

const CHUNK: f32 = 16.0;

fn split(v: f32) -> array<f32, 2> {
  return array<f32, 2>(floor(v / CHUNK), _rem_pow2(_rem_pow2(v, CHUNK) + CHUNK, CHUNK));
}

fn low_bits_f32(x: f32) -> i32 {
  if abs(x) < 2147483600.0 {
    return i32(x);
  }
  let rest = x - 4294967300.0 * trunc(x * 2.3283064e-10);
  let bits = select(0, i32(u32(abs(rest))), abs(x) < 1e+25);
  return select(bits, 0 - bits, x < 0.0);
}

fn main(x: f32, y: f32) -> Struct_cx_cy_cell_towardZero {
  let _d = split(x);
  let cx = _d[0];
  let lx = _d[1];
  let _d_1 = split(y);
  let cy = _d_1[0];
  let ly = _d_1[1];
  return Struct_cx_cy_cell_towardZero(cx, cy, ly * CHUNK + lx, low_bits_f32(trunc(y / CHUNK)));
}

fn _rem_pow2(x: f32, y: f32) -> f32 {
  let count = floor(abs(x) * bitcast<f32>(0x7f000000u - bitcast<u32>(y)));
  return bitcast<f32>(bitcast<u32>(abs(x) - count * y) | (bitcast<u32>(x) & 0x80000000u));
}
