"use typeshade";

// Rule 4.4: what a device with doubles of its own lacks. It has arithmetic, roots, rounding and
// casts, but neither the bits of a double nor any other function of one.

function f64_finite(x: f64): bool {
  return abs(x) <= 1.7976931348623157e308;
}

function f64_nan(x: f64): bool {
  return (bitcast<u32>(f32(x)) & 0x7fffffff) > 0x7f800000;
}

function f64_has_sign(x: f64): bool {
  return bitcast<i32>(f32(x)) < 0;
}

// A result for the magnitude of `x`, as an odd function gives it for `x`.
function f64_signed_as(size: f64, x: f64): f64 {
  return f64_has_sign(x) ? -size : size;
}

// On some processors, lavapipe's own `trunc` and `round` leave a double above 2^24 as it is.
export function f64_trunc(x: f64): f64 {
  return f64_signed_as(floor(abs(x)), x);
}

export function f64_round(x: f64): f64 {
  const low = floor(abs(x));
  const rest = abs(x) - low;
  const goesUp = rest > 0.5 || (rest === 0.5 && floor(low * 0.5) * 2 !== low);
  return f64_signed_as(goesUp ? low + 1 : low, x);
}

// A finite `x` as it was rounded. Without this a driver would merge `x - n * a - n * b` into one product.
function f64_keep(x: f64): f64 {
  return x > 1e300 ? 1e300 : x;
}

// Unlike `clamp`, this keeps a NaN.
function f64_within(x: f64, least: f64, greatest: f64): f64 {
  return x < least ? least : x > greatest ? greatest : x;
}

// `guard` is zero, although no driver can know that. One would simplify `(a + b) - a` to `b`.
export function f64_add(a: f64, b: f64, guard: u32): f64 {
  return guard === 0 ? a + b : b;
}

export function f64_subtract(a: f64, b: f64, guard: u32): f64 {
  return guard === 0 ? a - b : b;
}

export function f64_to_i32(x: f64): i32 {
  return f64_nan(x) ? 0 : i32(f64_within(x, -2147483648, 2147483647));
}

export function f64_to_u32(x: f64): u32 {
  return f64_nan(x) ? 0 : u32(f64_within(x, 0, 4294967295));
}

// For an exponent that an `f32` has.
function f64_two_to(exponent: i32): f64 {
  return f64(bitcast<f32>((exponent + 127) << 23));
}

// `x` times a power of two.
function f64_scaled(x: f64, doublings: i32): f64 {
  if (abs(doublings) < 127) return x * f64_two_to(doublings);
  let scaled = x * f64_two_to(doublings % 126);
  const factor = f64_two_to(doublings < 0 ? -126 : 126);
  for (let left: i32 = min(abs(doublings) / 126, 20); left > 0; left--) scaled *= factor;
  return scaled;
}

// The power of two of `frexp`, for a size that is positive and finite.
function f64_places(size: f64): i32 {
  let near = size;
  let places: i32 = 0;
  for (let pass: i32 = 0; pass < 11 && (near > 1e30 || near < 1e-30); pass++) {
    const moved: i32 = near > 1 ? 100 : -100;
    near *= f64_two_to(-moved);
    places += moved;
  }
  const rounded = (bitcast<i32>(f32(near)) >> 23) - 127;
  return places + rounded + (near < f64_two_to(rounded) ? 0 : 1);
}

export function f64_exponent(x: f64): f64 {
  return x !== 0 && f64_finite(x) ? f64(f64_places(abs(x))) : 0;
}

export function f64_fraction(x: f64): f64 {
  return f64_scaled(x, -i32(f64_exponent(x)));
}

export function f64_remainder(a: f64, b: f64): f64 {
  const divisor = abs(b);
  let rest = abs(a);
  if (!f64_finite(a) || f64_nan(b) || b === 0) return NaN;
  if (rest < divisor) return a;
  if (rest < 4503599627370496 && floor(divisor) === divisor) {
    // A whole multiple of this size is exact, and the quotient is one off at most.
    rest -= floor(rest / divisor) * divisor;
    return f64_signed_as(abs(rest < 0 ? rest + divisor : rest >= divisor ? rest - divisor : rest), a);
  }
  // Long division, in which no subtraction rounds.
  const places = f64_places(rest) - f64_places(divisor);
  let step = f64_scaled(divisor, places);
  for (let place = places; place >= 0; place--) {
    rest = rest >= step ? rest - step : rest;
    step *= 0.5;
  }
  return f64_signed_as(rest, a);
}

// A polynomial whose coefficients are the inverse factorials of `lowest`, `lowest + stride` and so on.
function f64_taylor(x: f64, terms: i32, lowest: i32, stride: i32): f64 {
  const inverseFactorials: array<f64, 19> = [
    1.0, 1.0, 0.5, 0.16666666666666666, 0.041666666666666664, 0.008333333333333333, 0.001388888888888889,
    0.0001984126984126984, 2.48015873015873e-5, 2.7557319223985893e-6, 2.755731922398589e-7, 2.505210838544172e-8,
    2.08767569878681e-9, 1.6059043836821613e-10, 1.1470745597729725e-11, 7.647163731819816e-13,
    4.779477332387385e-14, 2.8114572543455206e-15, 1.5619206968586225e-16,
  ];
  let series: f64 = 0;
  for (let term = terms - 1; term >= 0; term--) series = series * x + inverseFactorials[lowest + term * stride];
  return series;
}

// So many terms of 1/3 + x/5 + x^2/7 + ..., which follow the first in `atanh` and `atan`.
function f64_odd_series(x: f64, terms: i32): f64 {
  const reciprocals: array<f64, 20> = [
    0.3333333333333333, 0.2, 0.14285714285714285, 0.1111111111111111, 0.09090909090909091, 0.07692307692307693,
    0.06666666666666667, 0.058823529411764705, 0.05263157894736842, 0.047619047619047616, 0.043478260869565216,
    0.04, 0.037037037037037035, 0.034482758620689655, 0.03225806451612903, 0.030303030303030304,
    0.02857142857142857, 0.02702702702702703, 0.02564102564102564, 0.024390243902439025,
  ];
  let series: f64 = 0;
  for (let term = terms - 1; term >= 0; term--) series = series * x + reciprocals[term];
  return series;
}

// An angle less its whole turns. Each half of its mantissa is multiplied exactly by 1 / (2 pi), 24
// bits at a time, and only the fractions are added up.
function f64_unwound(angle: f64): f64 {
  const digits: array<f32, 46> = [
    2670176, 14390161, 346751, 644596, 8211767, 7354072, 10839631, 1106960, 8361048, 15398830, 15816813, 13179790,
    9474932, 12059026, 4962946, 7627911, 4163450, 13053002, 6934458, 2133373, 4959953, 2177639, 1837485, 1564560,
    5137525, 9330900, 13532455, 2168802, 15695434, 968702, 2490359, 8480259, 16501700, 6477442, 10176475, 5087155,
    13234882, 7197649, 9427367, 9960075, 6113774, 11664121, 8150735, 4312701, 14849188, 12229374,
  ];
  const places = f64_places(abs(angle));
  const mantissa = f64_scaled(angle, 26 - places);
  const upper = f64_trunc(mantissa);
  const first = max(places - 53, 0) / 24;
  let turns: f64 = 0;
  for (let i: i32 = 0; i < 12; i++) {
    const at = first + (i >> 1);
    const half = (i & 1) === 0 ? upper : mantissa - upper;
    const part = f64_scaled(half * f64(digits[at]), places - 50 - 24 * at);
    turns += f64_keep(part - f64_round(part));
    turns -= f64_round(turns);
  }
  return turns * 6.283185307179586;
}

// The sine of an angle plus so many quarter turns.
function f64_wave(wound: f64, quarters: i32): f64 {
  if (!f64_finite(wound)) return NaN;
  // These have 23 bits each, so that their multiples are exact.
  const quarterTurn: array<f64, 5> = [
    1.570796251296997, 7.549789415861596e-8, 5.39030083589187e-15, 2.0222659584103533e-21, 2.9038559739793605e-28,
  ];
  let angle = wound;
  if (abs(wound) > 1073741824) angle = f64_unwound(wound);
  const turns = f64_round(angle * 0.6366197723675814);
  for (let i: i32 = 0; i < 5; i++) angle = f64_keep(angle - turns * quarterTurn[i]);
  const quadrant = i32(turns) + quarters;
  const square = -(angle * angle);
  const sine = angle + angle * square * f64_taylor(square, 8, 3, 2);
  const size = (quadrant & 1) === 0 ? sine : f64_taylor(square, 9, 0, 2);
  return (quadrant & 2) === 0 ? size : -size;
}

export function f64_sin(x: f64): f64 {
  return x === 0 ? x : f64_wave(x, 0);
}

export function f64_cos(x: f64): f64 {
  return f64_wave(x, 1);
}

export function f64_tan(x: f64): f64 {
  return f64_sin(x) / f64_cos(x);
}

export function f64_atan2(y: f64, x: f64): f64 {
  const rise = abs(y);
  const run = abs(x);
  const steep = run < rise;
  const slope: f64 = rise === run ? (run === 0 ? 0 : 1) : (steep ? run : rise) / (steep ? rise : run);
  const pastEighth = slope > 0.41421356237309503;
  const ratio = pastEighth ? (slope - 1) / (slope + 1) : slope;
  const square = -(ratio * ratio);
  const small = ratio + ratio * square * f64_odd_series(square, 20);
  const inOctant = pastEighth ? small + 0.7853981633974483 : small;
  const inQuadrant = steep ? 1.5707963267948966 - inOctant : inOctant;
  return f64_signed_as(f64_has_sign(x) ? 3.141592653589793 - inQuadrant : inQuadrant, y);
}

export function f64_asin(x: f64): f64 {
  return f64_atan2(x, sqrt((1 - x) * (1 + x)));
}

export function f64_acos(x: f64): f64 {
  return f64_atan2(sqrt((1 - x) * (1 + x)), x);
}

// `exp(x) - 1`, for no more than half an octave.
function f64_growth(x: f64): f64 {
  return x + x * x * f64_taylor(x, 12, 2, 1);
}

// `exp(x)`, doubled so many more times. The first part of `log(2)` is short, so its multiples are exact.
function f64_grown(x: f64, doublings: i32): f64 {
  const bounded = f64_within(x, -1500, 1500);
  const octaves = f64_round(bounded * 1.4426950408889634);
  const rest = f64_keep(bounded - octaves * 0.6931471803691238) - octaves * 1.9082149292705877e-10;
  return f64_scaled(1 + f64_growth(rest), i32(octaves) + doublings);
}

export function f64_exp(x: f64): f64 {
  return f64_grown(x, 0);
}

export function f64_expm1(x: f64): f64 {
  if (x === 0) return x;
  return abs(x) < 0.35 ? f64_growth(x) : f64_exp(x) - 1;
}

export function f64_exp2(x: f64): f64 {
  const whole = f64_round(f64_within(x, -1500, 1500));
  return f64_grown(f64_keep(x - whole) * 0.6931471805599453, i32(whole));
}

// Half of `exp(x)` overflows later than the whole.
export function f64_cosh(x: f64): f64 {
  const half = f64_grown(abs(x), -1);
  return half + 0.25 / half;
}

export function f64_sinh(x: f64): f64 {
  if (abs(x) < 0.75) return x * f64_taylor(x * x, 9, 1, 2);
  const half = f64_grown(abs(x), -1);
  return f64_signed_as(half - 0.25 / half, x);
}

export function f64_tanh(x: f64): f64 {
  const grown = f64_expm1(2 * f64_within(abs(x), 0, 30));
  return f64_signed_as(grown / (grown + 2), x);
}

// `log(1 + excess)`, for no more than half an octave. It is twice an `atanh`.
function f64_near_log(excess: f64): f64 {
  const ratio = excess / (excess + 2);
  const square = ratio * ratio;
  return 2 * (ratio + ratio * square * f64_odd_series(square, 10));
}

// The exponent of the power of two that is nearest to `x` by their ratio, or 0 if there is none.
function f64_octave(x: f64): i32 {
  if (!(x > 0 && f64_finite(x))) return 0;
  const places = f64_places(x);
  return f64_scaled(x, -places) < 0.7071067811865476 ? places - 1 : places;
}

// The logarithm of what is left of `x` without its octave.
function f64_log_within(x: f64, octave: i32): f64 {
  const special: f64 = x === 0 ? -Infinity : x < 0 ? NaN : x;
  return x > 0 && f64_finite(x) ? f64_near_log(f64_scaled(x, -octave) - 1) : special;
}

export function f64_log(x: f64): f64 {
  const octave = f64_octave(x);
  return f64(octave) * 0.6931471805599453 + f64_log_within(x, octave);
}

export function f64_log1p(x: f64): f64 {
  if (abs(x) < 1e-17) return x;
  return x > -0.29 && x < 0.41 ? f64_near_log(x) : f64_log(1 + x);
}

export function f64_log2(x: f64): f64 {
  const octave = f64_octave(x);
  return f64(octave) + f64_log_within(x, octave) * 1.4426950408889634;
}

export function f64_log10(x: f64): f64 {
  const result = f64_log(x) * 0.4342944819032518;
  // Within its error of a whole number it is that number, so a power of ten counts its digits.
  return abs(result - f64_round(result)) < abs(result) * 5e-16 ? f64_round(result) : result;
}

export function f64_asinh(x: f64): f64 {
  const size = abs(x);
  if (size > 1e9) return f64_signed_as(f64_log(size) + 0.6931471805599453, x);
  return f64_signed_as(f64_log1p(size + (x * x) / (1 + sqrt(1 + x * x))), x);
}

export function f64_acosh(x: f64): f64 {
  if (x > 1e9) return f64_log(x) + 0.6931471805599453;
  return x < 1 ? NaN : f64_log1p(x - 1 + sqrt((x - 1) * (x + 1)));
}

export function f64_atanh(x: f64): f64 {
  return f64_signed_as(0.5 * f64_log1p((2 * abs(x)) / (1 - abs(x))), x);
}

// A power of a base that is not negative.
function f64_raised(base: f64, exponent: f64): f64 {
  if (exponent === 0 || base === 1) return 1;
  if (exponent > 0 && exponent <= 64 && floor(exponent) === exponent) {
    // Multiplying keeps a power exact that has few enough bits.
    let product: f64 = 1;
    let factor = base;
    for (let left = i32(exponent); left > 0; left >>= 1) {
      product = (left & 1) === 1 ? product * factor : product;
      factor *= factor;
    }
    return product;
  }
  const octave = f64_octave(base);
  const rest = exponent * f64_log_within(base, octave);
  const estimate = exponent * f64_log(base);
  if (!(abs(estimate) < 800)) return f64_exp(estimate);
  // The whole octaves go before anything is rounded.
  const short = f64(f32(exponent));
  const whole = f64_round(short * f64(octave));
  const fraction = f64_keep(short * f64(octave) - whole) + f64_keep(exponent - short) * f64(octave);
  return f64_grown(fraction * 0.6931471805599453 + rest, i32(whole));
}

export function f64_pow(base: f64, exponent: f64): f64 {
  const isWhole = floor(exponent) === exponent;
  if (base < 0 && f64_finite(base) && !isWhole) return NaN;
  const size = f64_raised(abs(base), exponent);
  return isWhole && floor(exponent * 0.5) !== exponent * 0.5 ? f64_signed_as(size, base) : size;
}

export function f64_cbrt(x: f64): f64 {
  if (x === 0 || !f64_finite(x)) return x;
  const thirds = f64_places(abs(x)) / 3;
  const near = f64_scaled(x, -3 * thirds);
  let root = f64(cbrt(f32(near)));
  for (let pass: i32 = 0; pass < 2; pass++) root += (near / (root * root) - root) / 3;
  const short = f64(f32(root));
  return f64_scaled(short * short * short === near ? short : root, thirds);
}

// The two words of a double in memory.
export function f64_words(x: f64): vec2u {
  const sign: u32 = f64_has_sign(x) ? 0x80000000 : 0;
  if (!f64_finite(x)) return vec2u(0, sign | (f64_nan(x) ? 0x7ff80000 : 0x7ff00000));
  const places: i32 = x === 0 ? -1021 : max(f64_places(abs(x)), -1021);
  const upper = f64_scaled(abs(x), 21 - places);
  // The mantissa's leading bit, if it has one, adds the last one to the exponent.
  return vec2u(u32((upper - floor(upper)) * 4294967296), sign | ((u32(places + 1021) << 20) + u32(upper)));
}

export function f64_from_words(low: u32, high: u32): f64 {
  const exponent = i32((high >> 20) & 0x7ff);
  const mantissa = f64(high & 0xfffff) * 4294967296 + f64(low);
  const special: f64 = mantissa === 0 ? Infinity : NaN;
  const plain = f64_scaled(exponent === 0 ? mantissa : mantissa + 4503599627370496, max(exponent, 1) - 1075);
  const size = exponent === 0x7ff ? special : plain;
  return high >> 31 === 1 ? -size : size;
}
