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

// Counting from the guard keeps a driver from writing out the passes, which takes some very long.
export function df64_divide(a: vec2, b: vec2, guard: u32): vec2 {
  const first = df64_keep(a.x / b.x, guard);
  let quotient = vec2(first, 0.0);
  let digit = first;
  let rest = a;
  for (let pass = guard; pass < 2; pass++) {
    rest = df64_less_multiple(rest, b, digit, guard);
    digit = df64_keep(rest.x / b.x, guard);
    quotient = df64_add(quotient, vec2(digit, 0.0), guard);
  }
  return df64_settle(first, quotient);
}

export function df64_sqrt(a: vec2, guard: u32): vec2 {
  const first = df64_keep(sqrt(a.x), guard);
  let root = vec2(first, 0.0);
  for (let pass = guard; pass < 2; pass++) {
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

// A polynomial whose coefficients are the inverse factorials of `lowest`, `lowest + stride` and so on.
function df64_taylor(x: vec2, highest: i32, lowest: i32, stride: i32, guard: u32): vec2 {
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
  let series = vec2(0.0, 0.0);
  for (let power: i32 = highest; power >= lowest; power -= stride) {
    series = df64_add(inverseFactorials[power], df64_multiply(series, x, guard), guard);
  }
  return series;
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
  // Taylor's series: the odd powers for a sine, and the even ones for a cosine.
  const quadrant = df64_quarter(turns) + quarters;
  const isSine = (quadrant & 1) === 0;
  let series = df64_taylor(-df64_multiply(angle, angle, guard), isSine ? 15 : 16, isSine ? 1 : 0, 2, guard);
  series = isSine ? df64_multiply(series, angle, guard) : series;
  return (quadrant & 2) === 0 ? series : -series;
}

export function df64_sin(a: vec2, guard: u32): vec2 {
  return df64_wave(a, 0, guard);
}

export function df64_cos(a: vec2, guard: u32): vec2 {
  return df64_wave(a, 1, guard);
}

export function df64_tan(a: vec2, guard: u32): vec2 {
  return df64_divide(df64_sin(a, guard), df64_cos(a, guard), guard);
}

function df64_plus(a: vec2, x: f32, guard: u32): vec2 {
  return df64_add(a, vec2(x, 0.0), guard);
}

function df64_has_sign(a: vec2): bool {
  return bitcast<i32>(a.x) < 0;
}

// A result for the magnitude of `a`, as an odd function gives it for `a`.
function df64_signed_as(size: vec2, a: vec2): vec2 {
  return df64_has_sign(a) ? -size : size;
}

// `a` times a power of two.
function df64_scaled(a: vec2, doublings: i32): vec2 {
  const scaled = ldexp(a, vec2i(doublings));
  return vec2(scaled.x, df64_finite(scaled.x) ? scaled.y : 0.0);
}

// The power of two of `frexp`. A pair just below a power of two has that power as its high word.
export function df64_exponent(a: vec2): vec2 {
  const size = df64_abs(a);
  const bits = bitcast<i32>(size.x) - (size.y < 0.0 ? 1 : 0);
  return vec2((size.x > 0.0 ? df64_finite(size.x) : false) ? f32((bits >> 23) - 126) : 0.0, 0.0);
}

export function df64_fraction(a: vec2): vec2 {
  return df64_scaled(a, -i32(df64_exponent(a).x));
}

// The exponent of the power of two that is nearest to a positive number, by their ratio.
function df64_octave(x: f32): i32 {
  return (bitcast<i32>(x) - 0x3f3504f3) >> 23;
}

// So many terms of 1/3 + x/5 + x^2/7 + ..., which follow the first in `atanh` and `atan`.
function df64_odd_series(x: vec2, terms: i32, guard: u32): vec2 {
  const reciprocals: array<vec2, 18> = [
    vec2(0.33333334, -9.934108e-9), vec2(0.2, -2.9802323e-9),
    vec2(0.14285715, -6.386212e-9), vec2(0.11111111, -8.278423e-10),
    vec2(0.09090909, -2.7093021e-9), vec2(0.07692308, -2.865608e-9),
    vec2(0.06666667, -3.4769376e-9), vec2(0.05882353, -2.1913472e-10),
    vec2(0.05263158, -3.9213582e-10), vec2(0.04761905, -8.869739e-10),
    vec2(0.04347826, -8.098457e-10), vec2(0.04, 8.9406965e-10),
    vec2(0.037037037, -2.7594743e-10), vec2(0.03448276, 1.2845829e-10),
    vec2(0.032258064, 9.613652e-10), vec2(0.030303031, -9.031007e-10),
    vec2(0.028571429, -1.596553e-10), vec2(0.027027028, -6.544429e-10),
  ];
  let series = vec2(0.0, 0.0);
  for (let term: i32 = terms - 1; term >= 0; term--) {
    series = df64_add(reciprocals[term], df64_multiply(series, x, guard), guard);
  }
  return series;
}

export function df64_atan2(y: vec2, x: vec2, guard: u32): vec2 {
  const rise = df64_abs(y);
  const run = df64_abs(x);
  const steep = df64_less(run, rise);
  const longer = steep ? rise : run;
  const shorter = steep ? run : rise;
  // A device need not divide by the greatest floats.
  const halvings: i32 = -df64_octave(longer.x);
  const quotient = df64_divide(df64_scaled(shorter, halvings), df64_scaled(longer, halvings), guard);
  const slope = df64_equal(rise, run) ? vec2(sign(run.x), 0.0) : quotient;
  const pastEighth = slope.x > 0.41421357;
  const turned = df64_divide(df64_plus(slope, -1.0, guard), df64_plus(slope, 1.0, guard), guard);
  const ratio = pastEighth ? turned : slope;
  const square = -df64_multiply(ratio, ratio, guard);
  const tail = df64_multiply(df64_odd_series(square, 18, guard), square, guard);
  const small = df64_add(ratio, df64_multiply(ratio, tail, guard), guard);
  // The whole eighths of a turn are added last, so that only one sum is rounded.
  const inOctant = pastEighth ? vec2(1.0, 1.0) : vec2(0.0, 1.0);
  const inQuadrant = steep ? vec2(2.0, 0.0) - inOctant : inOctant;
  const eighths = df64_has_sign(x) ? vec2(4.0, 0.0) - inQuadrant : inQuadrant;
  return df64_signed_as(df64_less_multiple(small * eighths.y, vec2(0.7853982, -2.1855694e-8), -eighths.x, guard), y);
}

// The root of `1 - a * a`.
function df64_other_side(a: vec2, guard: u32): vec2 {
  return df64_sqrt(df64_multiply(df64_plus(-a, 1.0, guard), df64_plus(a, 1.0, guard), guard), guard);
}

export function df64_asin(a: vec2, guard: u32): vec2 {
  return df64_atan2(a, df64_other_side(a, guard), guard);
}

export function df64_acos(a: vec2, guard: u32): vec2 {
  return df64_atan2(df64_other_side(a, guard), a, guard);
}

// `a - count * log(2)`. The logarithm has three words, since most of them may cancel.
function df64_less_octaves(a: vec2, count: f32, guard: u32): vec2 {
  const words: array<f32, 3> = [0.6931472, -1.9046542e-9, -8.783184e-17];
  let rest = a;
  for (let i: i32 = 0; i < 3; i++) {
    rest = df64_subtract(rest, df64_product(words[i], count, guard), guard);
  }
  return rest;
}

// `exp(a)` as `(1 + xy) * 2 ** z`, with the pair `xy` as small as can be.
function df64_growth(a: vec2, guard: u32): vec3 {
  const bounded = abs(a.x) > 400.0 ? vec2(sign(a.x) * 400.0, 0.0) : a;
  const count = round(bounded.x * 1.442695);
  const rest = df64_less_octaves(bounded, count, guard);
  const tail = df64_multiply(df64_multiply(rest, rest, guard), df64_taylor(rest, 13, 2, 1, guard), guard);
  return vec3(df64_add(rest, tail, guard), count);
}

// The value of such a growth, doubled so many more times.
function df64_grown(growth: vec3, doublings: f32, guard: u32): vec2 {
  return df64_scaled(df64_plus(growth.xy, 1.0, guard), i32(growth.z + doublings));
}

export function df64_exp(a: vec2, guard: u32): vec2 {
  return df64_grown(df64_growth(a, guard), 0.0, guard);
}

export function df64_expm1(a: vec2, guard: u32): vec2 {
  const growth = df64_growth(a, guard);
  const result = growth.z === 0.0 ? growth.xy : df64_plus(df64_grown(growth, 0.0, guard), -1.0, guard);
  return a.x === 0.0 ? a : result;
}

function df64_times_ln2(a: vec2, guard: u32): vec2 {
  return df64_multiply(a, vec2(0.6931472, -1.9046542e-9), guard);
}

export function df64_exp2(a: vec2, guard: u32): vec2 {
  const whole = round(clamp(a.x, -400.0, 400.0));
  return df64_grown(df64_growth(df64_times_ln2(df64_plus(a, -whole, guard), guard), guard), whole, guard);
}

// `(exp(a) + side * exp(-a)) / 2`, which overflows later than `exp(a)` does.
function df64_hyperbolic(a: vec2, side: f32, guard: u32): vec2 {
  const grown = df64_grown(df64_growth(a, guard), -1.0, guard);
  const shrunk = df64_divide(vec2(0.25 * side, 0.0), grown, guard);
  return a.x > 20.0 ? grown : df64_add(grown, shrunk, guard);
}

export function df64_cosh(a: vec2, guard: u32): vec2 {
  return df64_hyperbolic(df64_abs(a), 1.0, guard);
}

export function df64_sinh(a: vec2, guard: u32): vec2 {
  const size = df64_abs(a);
  const small = df64_multiply(size, df64_taylor(df64_multiply(a, a, guard), 15, 1, 2, guard), guard);
  return df64_signed_as(size.x < 0.75 ? small : df64_hyperbolic(size, -1.0, guard), a);
}

export function df64_tanh(a: vec2, guard: u32): vec2 {
  const grown = df64_expm1(df64_abs(a) * 2.0, guard);
  const size = df64_divide(grown, df64_plus(grown, 2.0, guard), guard);
  return df64_signed_as(abs(a.x) > 20.0 ? vec2(1.0, 0.0) : size, a);
}

// `log(a)` as `x * log(2) + y + zw`. The pair `zw` is a hundredth of `y` at most, so the whole has
// the seven more bits that a power needs. `excess` is `a - 1`, which the caller may know better.
function df64_logarithm(a: vec2, excess: vec2, guard: u32): vec4 {
  const octave = df64_octave(a.x);
  const near = octave === 0 ? excess : df64_plus(df64_scaled(a, -octave), -1.0, guard);
  // This is twice the `atanh` of `near / (near + 2)`.
  const divisor = df64_plus(near, 2.0, guard);
  const first = df64_keep(near.x / divisor.x, guard);
  const left = df64_less_multiple(df64_plus(near, -2.0 * first, guard), near, first, guard);
  const second = df64_divide(left, divisor, guard);
  const ratio = df64_plus(second, first, guard);
  const square = df64_multiply(ratio, ratio, guard);
  const tail = df64_multiply(df64_multiply(ratio, square, guard), df64_odd_series(square, 10, guard), guard);
  const parts = vec4(f32(octave), 2.0 * first, 2.0 * df64_add(second, tail, guard));
  return (a.x >= 2 ** -126 ? df64_finite(a.x) : false) ? parts : vec4(0.0, log(a.x), 0.0, 0.0);
}

function df64_log_parts(a: vec2, guard: u32): vec4 {
  return df64_logarithm(a, df64_plus(a, -1.0, guard), guard);
}

function df64_natural(parts: vec4, guard: u32): vec2 {
  return df64_less_octaves(df64_plus(parts.zw, parts.y, guard), -parts.x, guard);
}

export function df64_log(a: vec2, guard: u32): vec2 {
  return df64_natural(df64_log_parts(a, guard), guard);
}

export function df64_log1p(a: vec2, guard: u32): vec2 {
  return a.x === 0.0 ? a : df64_natural(df64_logarithm(df64_plus(a, 1.0, guard), a, guard), guard);
}

export function df64_log2(a: vec2, guard: u32): vec2 {
  const parts = df64_log_parts(a, guard);
  const fraction = df64_multiply(df64_plus(parts.zw, parts.y, guard), vec2(1.442695, 1.925963e-8), guard);
  return df64_plus(fraction, parts.x, guard);
}

export function df64_log10(a: vec2, guard: u32): vec2 {
  const result = df64_multiply(df64_log(a, guard), vec2(0.4342945, -1.010305e-8), guard);
  // Within its error of a whole number it is that number, so a power of ten counts its digits.
  const isWhole = result.x === round(result.x) ? abs(result.y) < abs(result.x) * 1.6e-14 : false;
  return isWhole ? vec2(result.x, 0.0) : result;
}

// `log(1 + a + extra)`, where `extra` nears `a + 1 + 2 * offset` as `a` grows, and then may overflow.
function df64_area(a: vec2, extra: vec2, offset: f32, guard: u32): vec2 {
  const large = a.x > 2 ** 30;
  const excess = df64_add(a, large ? vec2(offset, 0.0) : extra, guard);
  return df64_less_octaves(df64_log1p(excess, guard), large ? -1.0 : 0.0, guard);
}

export function df64_asinh(a: vec2, guard: u32): vec2 {
  const square = df64_multiply(a, a, guard);
  const divisor = df64_plus(df64_sqrt(df64_plus(square, 1.0, guard), guard), 1.0, guard);
  return df64_signed_as(df64_area(df64_abs(a), df64_divide(square, divisor, guard), -1.0, guard), a);
}

export function df64_acosh(a: vec2, guard: u32): vec2 {
  const excess = df64_plus(a, -1.0, guard);
  const square = df64_multiply(excess, df64_abs(df64_plus(a, 1.0, guard)), guard);
  return df64_area(excess, df64_sqrt(excess.x < 0.0 ? excess : square, guard), 0.0, guard);
}

export function df64_atanh(a: vec2, guard: u32): vec2 {
  const size = df64_abs(a);
  const excess = df64_divide(size * 2.0, df64_plus(-size, 1.0, guard), guard);
  return df64_signed_as(df64_log1p(excess, guard) * 0.5, a);
}

// A power of a base that is not negative. Each product that may be large loses its whole octaves
// before anything is rounded.
function df64_raised(base: vec2, exponent: vec2, guard: u32): vec2 {
  const parts = df64_log_parts(base, guard);
  const octaves = round(exponent.x * parts.x);
  const fraction = -df64_less_multiple(vec2(octaves, 0.0), exponent, parts.x, guard);
  const head = df64_product(exponent.x, parts.y, guard);
  const more = round(head.x * 1.442695);
  const tail = df64_add(df64_multiply(exponent, parts.zw, guard), df64_product(exponent.y, parts.y, guard), guard);
  const small = df64_add(df64_times_ln2(fraction, guard), tail, guard);
  const growth = df64_growth(df64_add(df64_less_octaves(head, more, guard), small, guard), guard);
  const estimate = exponent.x * (parts.x * 0.6931472 + parts.y);
  const power = abs(estimate) < 100.0 ? df64_grown(growth, octaves + more, guard) : vec2(exp(estimate * 2.0), 0.0);
  // A device may give any number for the logarithm of zero.
  return all(vec2b(base.x === 0.0, exponent.x > 0.0)) ? vec2(0.0, 0.0) : power;
}

export function df64_pow(a: vec2, b: vec2, guard: u32): vec2 {
  const base = df64_abs(a);
  const whole = df64_equal(df64_floor(b, guard), b);
  // Multiplying keeps a power exact that has few enough bits.
  const bits = f32(24 - countTrailingZeros(bitcast<i32>(base.x) | 0x800000));
  const multiplies = all(vec4b(whole, b.x > 0.0, base.y === 0.0, b.x * bits <= 72.0));
  let product = vec2(1.0, 0.0);
  let factor = base;
  for (let left: i32 = multiplies ? i32(b.x) : 0; left > 0; left >>= 1) {
    product = (left & 1) === 1 ? df64_multiply(product, factor, guard) : product;
    factor = df64_multiply(factor, factor, guard);
  }
  const isPlain = any(vec3b(multiplies, b.x === 0.0, df64_equal(base, vec2(1.0, 0.0))));
  const size = isPlain ? product : df64_raised(base, b, guard);
  const odd = whole ? (df64_quarter(b) & 1) === 1 : false;
  const isUndefined = all(vec3b(a.x < 0.0, df64_finite(a.x), !whole));
  return isUndefined ? vec2(bitcast<f32>(0x7fc00000 ^ guard), 0.0) : odd ? df64_signed_as(size, a) : size;
}

// Newton's method. Each step starts from one word, so that the root of a cube is exact.
export function df64_cbrt(a: vec2, guard: u32): vec2 {
  const first = df64_keep(cbrt(a.x), guard);
  let root = vec2(first, 0.0);
  for (let pass: i32 = 0; pass < 2; pass++) {
    const gap = df64_plus(df64_divide(a, df64_product(root.x, root.x, guard), guard), -root.x, guard);
    root = df64_join(root.x, gap.x * 0.33333334, guard);
  }
  return df64_settle(first, root);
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
