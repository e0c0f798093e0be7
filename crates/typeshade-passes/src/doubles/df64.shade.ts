"use typeshade";

// Rule 4.4: an `f64` on the GPU is the sum of two `f32`, a `vec2` whose `x` is the rounded value
// and whose `y` is the rest. The algorithms are Dekker's and Knuth's error-free transformations.
// They choose with `?:`, never `if`: drivers inline every call, and compile many branches slowly.

declare const _fp64: texture_2d<f32>;

// Zero, although no driver can know that.
export function df64_guard(): u32 {
  return bitcast<u32>(textureLoad(_fp64, vec2i(0, 0), 0).x) >> 31;
}

// `x` as it was rounded. Without this a driver would simplify `(a + b) - a` to `b`.
function df64_keep(x: f32, guard: u32): f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ guard);
}

function df64_finite(x: f32): bool {
  return (bitcast<u32>(x) & 0x7fffffff) < 0x7f800000;
}

function df64_nan(a: vec2): bool {
  return (bitcast<u32>(a.x) & 0x7fffffff) > 0x7f800000;
}

// The exact sum, if `large` is zero or no smaller than `small`.
function df64_join(large: f32, small: f32, guard: u32): vec2 {
  // No branch: this is inlined everywhere, and SwiftShader takes minutes over hundreds of them.
  const kept = df64_keep(df64_finite(large) ? small : 0.0, guard);
  const sum = df64_keep(large + kept, guard);
  const rest = df64_keep(kept - df64_keep(sum - large, guard), guard);
  return vec2(kept === 0.0 ? large : sum, df64_finite(sum) ? rest : 0.0);
}

// The exact sum.
function df64_sum(a: f32, b: f32, guard: u32): vec2 {
  const sum = df64_keep(a + b, guard);
  const fromB = df64_keep(sum - a, guard);
  const fromA = df64_keep(sum - fromB, guard);
  return vec2(sum, df64_keep(df64_keep(a - fromA, guard) + df64_keep(b - fromB, guard), guard));
}

// The exact product, from halves of 12 bits. `fma` need not be fused, so it cannot serve.
function df64_product(a: f32, b: f32, guard: u32): vec2 {
  const aHigh = bitcast<f32>(bitcast<u32>(a) & (0xfffff000 ^ guard));
  const bHigh = bitcast<f32>(bitcast<u32>(b) & (0xfffff000 ^ guard));
  const aLow = df64_keep(a - aHigh, guard);
  const bLow = df64_keep(b - bHigh, guard);
  const product = df64_keep(a * b, guard);
  let rest = df64_keep(aHigh * bHigh - product, guard);
  rest = df64_keep(rest + aHigh * bLow, guard);
  rest = df64_keep(rest + aLow * bHigh, guard);
  return vec2(product, df64_keep(rest + aLow * bLow, guard));
}

// A refined quotient or root, unless its `first` estimate is zero or not finite. What a native
// double could not hold is dropped, so that exact results are whole.
function df64_settle(first: f32, refined: vec2): vec2 {
  const rest = abs(refined.y) < abs(refined.x) * 5.55e-17 ? 0.0 : refined.y;
  return (first !== 0.0 ? df64_finite(first) : false) ? vec2(refined.x, rest) : vec2(first, 0.0);
}

export function df64_add(a: vec2, b: vec2, guard: u32): vec2 {
  const high = df64_sum(a.x, b.x, guard);
  const low = df64_sum(a.y, b.y, guard);
  const near = df64_join(high.x, high.y + low.x, guard);
  return df64_join(near.x, near.y + low.y, guard);
}

export function df64_subtract(a: vec2, b: vec2, guard: u32): vec2 {
  return df64_add(a, -b, guard);
}

export function df64_multiply(a: vec2, b: vec2, guard: u32): vec2 {
  const high = df64_product(a.x, b.x, guard);
  return df64_join(high.x, high.y + df64_keep(a.x * b.y + a.y * b.x, guard), guard);
}

// `a - b * factor`, with both partial products exact.
function df64_less_multiple(a: vec2, b: vec2, factor: f32, guard: u32): vec2 {
  const near = df64_subtract(a, df64_product(b.x, factor, guard), guard);
  return df64_subtract(near, df64_product(b.y, factor, guard), guard);
}

export function df64_divide(a: vec2, b: vec2, guard: u32): vec2 {
  const first = df64_keep(a.x / b.x, guard);
  const rest = df64_less_multiple(a, b, first, guard);
  const second = df64_keep(rest.x / b.x, guard);
  const third = df64_keep(df64_less_multiple(rest, b, second, guard).x / b.x, guard);
  return df64_settle(first, df64_add(df64_join(first, second, guard), vec2(third, 0.0), guard));
}

export function df64_sqrt(a: vec2, guard: u32): vec2 {
  const first = df64_keep(sqrt(a.x), guard);
  let root = vec2(first, 0.0);
  for (let pass = 0; pass < 2; pass++) {
    const rest = df64_less_multiple(df64_less_multiple(a, root, root.x, guard), root, root.y, guard);
    root = df64_add(root, vec2(df64_keep(0.5 * rest.x / first, guard), 0.0), guard);
  }
  return df64_settle(first, root);
}

export function df64_negate(a: vec2): vec2 {
  return -a;
}

export function df64_abs(a: vec2): vec2 {
  return vec2(abs(a.x), a.x < 0.0 ? -a.y : a.y);
}

export function df64_equal(a: vec2, b: vec2): bool {
  return df64_nan(a) ? false : all(a === b);
}

export function df64_not_equal(a: vec2, b: vec2): bool {
  return !df64_equal(a, b);
}

export function df64_less(a: vec2, b: vec2): bool {
  return a.x === b.x ? a.y < b.y : a.x < b.x;
}

export function df64_less_equal(a: vec2, b: vec2): bool {
  return a.x === b.x ? a.y <= b.y : a.x < b.x;
}

export function df64_least(a: vec2, b: vec2): vec2 {
  return df64_less(a, b) ? a : b;
}

export function df64_greatest(a: vec2, b: vec2): vec2 {
  return df64_less(b, a) ? a : b;
}

export function df64_floor(a: vec2, guard: u32): vec2 {
  const whole = floor(a.x);
  return whole === a.x ? df64_join(whole, floor(a.y), guard) : vec2(whole, 0.0);
}

export function df64_ceil(a: vec2, guard: u32): vec2 {
  return -df64_floor(-a, guard);
}

export function df64_trunc(a: vec2, guard: u32): vec2 {
  return a.x < 0.0 ? df64_ceil(a, guard) : df64_floor(a, guard);
}

// A whole number modulo 4.
function df64_quarter(whole: vec2): i32 {
  const rest = whole - 4.0 * trunc(whole * 0.25);
  return (i32(rest.x) + i32(rest.y)) & 3;
}

export function df64_round(a: vec2, guard: u32): vec2 {
  const below = df64_floor(a, guard);
  const tie = df64_add(below, vec2(0.5, 0.0), guard);
  const odd = (df64_quarter(below) & 1) === 1;
  const up = odd ? df64_less_equal(tie, a) : df64_less(tie, a);
  return up ? df64_ceil(a, guard) : below;
}

// A positive double in units of its high word's last place: whole ones, and 30 bits of fraction.
function df64_mantissa(a: vec2): vec2i {
  const bits = bitcast<i32>(a.x);
  const fraction = i32(round(ldexp(a.y, 180 - (bits >> 23))));
  return df64_carried(vec2i((bits & 0x7fffff) | 0x800000, fraction));
}

function df64_carried(mantissa: vec2i): vec2i {
  return vec2i(mantissa.x + (mantissa.y >> 30), mantissa.y & 0x3fffffff);
}

// Long division of the mantissas, a bit at a time, so that nothing is rounded before the result.
export function df64_remainder(a: vec2, b: vec2, guard: u32): vec2 {
  const dividend = df64_abs(a);
  const divisor = df64_abs(b);
  const exponent = bitcast<i32>(divisor.x) >> 23;
  const step = df64_mantissa(divisor);
  let rest = df64_mantissa(dividend);
  for (let place: i32 = (bitcast<i32>(dividend.x) >> 23) - exponent; place >= 0; place--) {
    const less = df64_carried(rest - step);
    rest = less.x < 0 ? rest : less;
    rest = place > 0 ? df64_carried(rest + rest) : rest;
  }
  const units = df64_add(vec2(f32(rest.x), 0.0), df64_from_i32(rest.y, guard) * 2 ** -30, guard);
  const size = ldexp(units, vec2i(exponent - 150));
  const signed = df64_less(dividend, divisor) ? a : a.x < 0.0 ? -size : size;
  const defined = all(vec3b(df64_finite(a.x), !df64_nan(b), exponent > 0));
  return defined ? signed : vec2(bitcast<f32>(0x7fc00000 ^ guard), 0.0);
}

// An angle less its whole turns, if it has so many that a pair could not count them. Each word is
// multiplied exactly by 1 / (2 pi), 24 bits at a time, and only the fractions are added up.
function df64_unwound(a: vec2, guard: u32): vec2 {
  const digits: array<f32, 8> = [2670176, 14390161, 346751, 644596, 8211767, 7354072, 10839631, 1106960];
  const huge = abs(a.x) > 2 ** 30;
  let turns = vec2(0.0, 0.0);
  for (let i: i32 = huge ? 15 : -1; i >= 0; i--) {
    const parts = df64_product(ldexp(a[i & 1], -24 * (i >> 1)), digits[i >> 1] * 2 ** -24, guard);
    const fraction = parts - round(parts);
    turns = df64_add(turns, df64_sum(df64_keep(fraction.x, guard), df64_keep(fraction.y, guard), guard), guard);
    turns = df64_sum(df64_keep(turns.x - round(turns.x), guard), turns.y, guard);
  }
  return huge ? df64_multiply(turns, vec2(6.2831855, -1.7484555e-7), guard) : a;
}

// The sine of an angle plus so many quarter turns.
function df64_wave(wound: vec2, quarters: i32, guard: u32): vec2 {
  const a = df64_unwound(wound, guard);
  const turns = df64_round(df64_multiply(a, vec2(0.63661975, 2.5682553e-8), guard), guard);
  const quarterTurn: array<f32, 4> = [1.5707964, -4.371139e-8, -1.7151245e-15, 1.0562999e-23];
  let angle = a;
  for (let i = 0; i < 4; i++) {
    angle = df64_less_multiple(angle, turns, quarterTurn[i], guard);
  }
  const inverseFactorials: array<vec2, 17> = [
    vec2(1.0, 0.0), vec2(1.0, 0.0),
    vec2(0.5, 0.0), vec2(0.16666667, -4.967054e-9),
    vec2(0.041666668, -1.2417635e-9), vec2(0.008333334, -4.346172e-10),
    vec2(0.0013888889, -3.3631094e-11), vec2(0.0001984127, -2.7255969e-12),
    vec2(2.4801588e-5, -3.406996e-13), vec2(2.7557319e-6, 3.7935712e-14),
    vec2(2.755732e-7, -7.575112e-15), vec2(2.5052108e-8, 4.417623e-16),
    vec2(2.0876756e-9, 1.1082839e-16), vec2(1.6059044e-10, -5.3525265e-18),
    vec2(1.1470745e-11, 2.3722077e-19), vec2(7.6471636e-13, 1.22007105e-20),
    vec2(4.7794773e-14, 7.625444e-22),
  ];
  // Taylor's series: the odd powers for a sine, and the even ones for a cosine.
  const quadrant = df64_quarter(turns) + quarters;
  const isSine = (quadrant & 1) === 0;
  const square = df64_multiply(angle, angle, guard);
  let series = vec2(0.0, 0.0);
  for (let power: i32 = isSine ? 15 : 16; power >= 0; power -= 2) {
    series = df64_subtract(inverseFactorials[power], df64_multiply(series, square, guard), guard);
  }
  series = isSine ? df64_multiply(series, angle, guard) : series;
  return (quadrant & 2) === 0 ? series : -series;
}

export function df64_sin(a: vec2, guard: u32): vec2 {
  return df64_wave(a, 0, guard);
}

export function df64_cos(a: vec2, guard: u32): vec2 {
  return df64_wave(a, 1, guard);
}

export function df64_from_f32(x: f32): vec2 {
  return vec2(x, 0.0);
}

export function df64_from_i32(n: i32, guard: u32): vec2 {
  return df64_join(f32(n - (n & 255)), f32(n & 255), guard);
}

export function df64_from_u32(n: u32, guard: u32): vec2 {
  return df64_join(f32(n - (n & 255)), f32(n & 255), guard);
}

export function df64_to_f32(a: vec2): f32 {
  return a.x;
}

// The whole part modulo 2^32, after clamping. Its high word alone may be just out of range.
function df64_to_bits(a: vec2, least: vec2, greatest: vec2, guard: u32): i32 {
  const whole = df64_trunc(df64_least(df64_greatest(a, least), greatest), guard);
  const upper = trunc(whole.x * 0.0000152587890625);
  const lower = df64_keep(whole.x - upper * 65536.0, guard) + whole.y;
  return df64_nan(a) ? 0 : i32(upper) * 65536 + i32(lower);
}

export function df64_to_i32(a: vec2, guard: u32): i32 {
  return df64_to_bits(a, vec2(-2147483648.0, 0.0), vec2(2147483648.0, -1.0), guard);
}

export function df64_to_u32(a: vec2, guard: u32): u32 {
  return u32(df64_to_bits(a, vec2(0.0, 0.0), vec2(4294967296.0, -1.0), guard));
}
