"use typeshade";

// Rule 11.24: the operations on `f32` that the oracle's routines are made of, to its bits on any
// driver. Only a device's sums, products and roundings to whole numbers are relied on. A subnormal
// number counts as zero. These choose with `?:`, since drivers compile many branches slowly.
//
// `guard` is zero, although no driver can know that.

// `x`, of which a driver knows nothing. So it cannot fuse, reorder or simplify what is done with it.
export function exact_hidden(x: f32, guard: u32): f32 {
  return bitcast<f32>(bitcast<u32>(x) | guard);
}

function exact_size(x: f32): u32 {
  return bitcast<u32>(x) & 0x7fffffff;
}

function exact_sign(x: f32): u32 {
  return bitcast<u32>(x) & 0x80000000;
}

function exact_biased(x: f32): i32 {
  return i32(exact_size(x) >> 23);
}

function exact_digits(x: f32): u32 {
  return (bitcast<u32>(x) & 0x7fffff) | 0x800000;
}

function exact_is_normal(x: f32): bool {
  return exact_size(x) - 0x800000 < 0x7f000000;
}

// Zero for a subnormal number, on a device that keeps those too.
function exact_flushed(x: f32): f32 {
  return exact_size(x) < 0x800000 ? bitcast<f32>(exact_sign(x)) : x;
}

function exact_nan(guard: u32): f32 {
  return bitcast<f32>(0x7fc00000 | guard);
}

// The float with up to 2^24 as its digits.
function exact_packed(sign: u32, biased: i32, digits: u32): f32 {
  const size: u32 = biased >= 255 ? 0x7f800000 : biased + i32(digits >> 24) <= 0 ? 0 : (u32(biased - 1) << 23) + digits;
  return bitcast<f32>(sign | size);
}

export function exact_negate(x: f32): f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ 0x80000000);
}

export function exact_abs(x: f32): f32 {
  return bitcast<f32>(exact_size(x));
}

export function exact_add(a: f32, b: f32, guard: u32): f32 {
  return exact_hidden(a, guard) + exact_hidden(b, guard);
}

// One that saw `x - x` would take it for zero.
export function exact_subtract(a: f32, b: f32, guard: u32): f32 {
  return exact_hidden(a, guard) - bitcast<f32>(bitcast<u32>(b) ^ guard);
}

export function exact_multiply(a: f32, b: f32, guard: u32): f32 {
  return exact_hidden(a, guard) * exact_hidden(b, guard);
}

// A driver may take it that there is no NaN, so only the bits can tell.
function exact_ordered(a: f32, b: f32): bool {
  return max(exact_size(a), exact_size(b)) <= 0x7f800000;
}

export function exact_less(a: f32, b: f32, guard: u32): bool {
  return exact_ordered(a, b) ? exact_hidden(a, guard) < exact_hidden(b, guard) : false;
}

export function exact_less_equal(a: f32, b: f32, guard: u32): bool {
  return exact_ordered(a, b) ? exact_hidden(a, guard) <= exact_hidden(b, guard) : false;
}

export function exact_equal(a: f32, b: f32, guard: u32): bool {
  return exact_ordered(a, b) ? exact_hidden(a, guard) === exact_hidden(b, guard) : false;
}

// A whole number near `x`, with its sign even if that is a zero's.
function exact_whole(whole: f32, x: f32): f32 {
  return exact_size(x) < 0x4b000000 ? bitcast<f32>(bitcast<u32>(whole) | exact_sign(x)) : x;
}

export function exact_floor(x: f32, guard: u32): f32 {
  return exact_whole(floor(exact_hidden(x, guard)), x);
}

export function exact_ceil(x: f32, guard: u32): f32 {
  return exact_whole(ceil(exact_hidden(x, guard)), x);
}

export function exact_trunc(x: f32, guard: u32): f32 {
  return exact_whole(trunc(exact_hidden(x, guard)), x);
}

export function exact_round(x: f32, guard: u32): f32 {
  return exact_whole(round(exact_hidden(x, guard)), x);
}

// Both parts are converted exactly, so only their sum rounds.
export function exact_from_i32(n: i32, guard: u32): f32 {
  return exact_add(f32(n - (n & 255)), f32(n & 255), guard);
}

export function exact_from_u32(n: u32, guard: u32): f32 {
  return exact_add(f32(i32(n >> 8)) * 256.0, f32(i32(n & 255)), guard);
}

export function exact_to_i32(x: f32, guard: u32): i32 {
  return exact_ordered(x, x) ? i32(max(exact_hidden(x, guard), -2147483648.0)) : 0;
}

export function exact_to_u32(x: f32, guard: u32): u32 {
  return exact_ordered(x, x) ? u32(max(exact_hidden(x, guard), 0.0)) : 0;
}

// Zero and infinity change places, and any other number becomes 1, each with its sign.
function exact_inverse_kind(x: f32): f32 {
  const size: u32 = exact_is_normal(x) ? 0x3f800000 : exact_size(x) < 0x800000 ? 0x7f800000 : 0;
  return exact_ordered(x, x) ? bitcast<f32>(exact_sign(x) | size) : x;
}

// The device's quotient of the digits is near enough for wrapping integers to hold what is left over.
export function exact_divide(a: f32, b: f32, guard: u32): f32 {
  const divisor = i32(exact_digits(b));
  const shortfall = u32(exact_digits(a) < exact_digits(b));
  const dividend = i32(exact_digits(a) << shortfall);
  const inverse = 1.0 / f32(divisor);
  const near = i32(f32(dividend) * inverse * 8388608.0);
  const nearer = near + i32(round(f32((dividend << 23) - near * divisor) * inverse));
  const over = 2 * ((dividend << 23) - nearer * divisor);
  const digits = u32(nearer + i32(over > divisor) - i32(over < -divisor));
  const biased = exact_biased(a) - exact_biased(b) + 127 - i32(shortfall);
  const quotient = exact_packed(exact_sign(a) ^ exact_sign(b), biased, digits);
  const isPlain = exact_is_normal(a) ? exact_is_normal(b) : false;
  return isPlain ? quotient : exact_multiply(exact_flushed(a), exact_inverse_kind(b), guard);
}

export function exact_sqrt(x: f32, guard: u32): f32 {
  const square = i32(exact_digits(x) << u32(1 - (exact_biased(x) & 1)));
  const estimate = sqrt(f32(square) * 8388608.0);
  const near = i32(estimate);
  const nearer = near + i32(round((0.5 * f32((square << 23) - near * near)) / estimate));
  const over = (square << 23) - nearer * nearer;
  const digits = u32(nearer + i32(over > nearer) - i32(over <= -nearer));
  const root = exact_is_normal(x) ? exact_packed(0, (exact_biased(x) + 127) >> 1, digits) : exact_flushed(x);
  return bitcast<u32>(x) >= 0x80800000 ? exact_nan(guard) : root;
}

// Long division, seven bits at a time.
export function exact_remainder(a: f32, b: f32, guard: u32): f32 {
  const divisor = exact_digits(b);
  let rest = exact_digits(a) % divisor;
  for (let left = exact_biased(a) - exact_biased(b); left > 0; left -= 7) {
    rest = (rest << u32(min(left, 7))) % divisor;
  }
  // So few digits are a float as they are.
  const whole = f32(i32(rest));
  const biased: i32 = rest === 0 ? 0 : exact_biased(whole) + exact_biased(b) - 150;
  const result = exact_size(a) < exact_size(b) ? a : exact_packed(exact_sign(a), biased, exact_digits(whole));
  const isDefined = all(vec3b(exact_ordered(a, b), exact_biased(a) < 255, exact_biased(b) > 0));
  return isDefined ? result : exact_nan(guard);
}

export function exact_ldexp(x: f32, doublings: i32): f32 {
  const biased = exact_biased(x) + max(min(doublings, 400), -400);
  return exact_is_normal(x) ? exact_packed(exact_sign(x), biased, exact_digits(x)) : exact_flushed(x);
}

export function exact_fraction(x: f32): f32 {
  return exact_is_normal(x) ? exact_packed(exact_sign(x), 126, exact_digits(x)) : exact_flushed(x);
}

export function exact_exponent(x: f32): f32 {
  return exact_is_normal(x) ? f32(exact_biased(x) - 126) : 0.0;
}

// Zero if `x` is from 2^-64 up to 2^64, so that no step of a correction leaves the normal numbers.
function exact_extreme(x: f32): u32 {
  return (bitcast<u32>(x) - 0x1f800000) & 0x40000000;
}

// These two are for a device whose `fma` rounds once. That makes its estimate exact in one step.
export function exact_fused_divide(a: f32, b: f32, guard: u32): f32 {
  const dividend = exact_hidden(a, guard);
  const divisor = exact_hidden(b, guard);
  const rough = exact_hidden(1.0 / divisor, guard);
  const inverse = fma(fma(-divisor, rough, 1.0), rough, rough);
  const near = exact_hidden(dividend * inverse, guard);
  if ((exact_extreme(a) | exact_extreme(b) | exact_extreme(near)) !== 0) return exact_divide(a, b, guard);
  return fma(fma(-divisor, near, dividend), inverse, near);
}

export function exact_fused_sqrt(x: f32, guard: u32): f32 {
  if ((exact_extreme(x) | exact_sign(x)) !== 0) return exact_sqrt(x, guard);
  const square = exact_hidden(x, guard);
  const inverse = exact_hidden(inverseSqrt(square), guard);
  const near = exact_hidden(square * inverse, guard);
  return fma(fma(-near, near, square), inverse * 0.5, near);
}

// The rounded sum, and what it lacks.
function exact_whole_sum(a: f32, b: f32, guard: u32): vec2 {
  const sum = exact_add(a, b, guard);
  const fromB = exact_subtract(sum, a, guard);
  const fromA = exact_subtract(sum, fromB, guard);
  return vec2(sum, exact_add(exact_subtract(a, fromA, guard), exact_subtract(b, fromB, guard), guard));
}

// Boldo and Melquiond's way: the small parts of the exact result are added with rounding to odd,
// which leaves the last rounding all that it needs. Products of 12 bits are exact, fused or not.
export function exact_multiply_add(a: f32, b: f32, c: f32, guard: u32): f32 {
  const aHigh = bitcast<f32>(bitcast<u32>(a) & (0xfffff000 | guard));
  const bHigh = bitcast<f32>(bitcast<u32>(b) & (0xfffff000 | guard));
  const aLow = exact_hidden(exact_subtract(a, aHigh, guard), guard);
  const bLow = exact_hidden(exact_subtract(b, bHigh, guard), guard);
  const product = exact_multiply(a, b, guard);
  let lost = aHigh * bHigh - exact_hidden(product, guard);
  lost = exact_hidden(lost, guard) + aHigh * bLow;
  lost = exact_hidden(lost, guard) + aLow * bHigh;
  lost = exact_hidden(lost, guard) + aLow * bLow;
  const large = exact_whole_sum(product, c, guard);
  const small = exact_whole_sum(large.y, lost, guard);
  const inexact = u32(exact_size(small.y) !== 0);
  const odd = (bitcast<u32>(small.x) - (inexact & ((exact_sign(small.x) ^ exact_sign(small.y)) >> 31))) | inexact;
  return exact_is_normal(small.x) ? exact_add(large.x, bitcast<f32>(odd), guard) : large.x;
}

// Some routines work in doubles. Here one is a `vec4u`: 64 digits from the top bit down in `xy`, the
// power of two of the top one in `z`, and in `w` the bits of its kind. That is the `f32` 1 or -1, or
// the double itself if it is zero, infinite or NaN. No routine leaves the range of a real double.

function exact_kind(a: vec4u): f32 {
  return bitcast<f32>(a.w);
}

// A zero is far below any other number.
function exact_power(a: vec4u): i32 {
  return exact_size(exact_kind(a)) === 0 ? -100000 : i32(a.z);
}

// The rest of this part works on 128 bits, the lowest word first.
function exact_raised(digits: vec4u, count: u32): vec4u {
  const byTwo = select(digits, vec4u(0, 0, digits.xy), count >= 64);
  const words = select(byTwo, vec4u(0, byTwo.xyz), (count & 32) !== 0);
  return (words << vec4u(count & 31)) | ((vec4u(0, words.xyz) >> vec4u(1)) >> vec4u(~count & 31));
}

// The lowest bit is set if any was lost, which is all that rounding needs to know of those.
function exact_lowered(digits: vec4u, wanted: i32): vec4u {
  const count = u32(min(wanted, 127));
  const byTwo = select(digits, vec4u(digits.zw, 0, 0), count >= 64);
  const words = select(byTwo, vec4u(byTwo.yzw, 0), (count & 32) !== 0);
  const kept = (words >> vec4u(count & 31)) | ((vec4u(words.yzw, 0) << vec4u(1)) << vec4u(~count & 31));
  const lost = (count >= 64 ? digits.x | digits.y : 0) | ((count & 32) !== 0 ? byTwo.x : 0) | ((words.x << 1) << (~count & 31));
  return vec4u(kept.x | u32(lost !== 0), kept.yzw);
}

function exact_long_sum(a: vec4u, b: vec4u, carry: u32): vec4u {
  const plain = a + b;
  const first = u32(plain.x < a.x) | u32(plain.x + carry < carry);
  const second = u32(plain.y < a.y) | u32(plain.y + first < first);
  const third = u32(plain.z < a.z) | u32(plain.z + second < second);
  return plain + vec4u(carry, first, second, third);
}

// The digits times two to the power of their top bit's place, rounded to 53 of them.
function exact_rounded(kind: f32, power: i32, digits: vec4u): vec4u {
  const top = select(digits.zw, digits.xy, (digits.z | digits.w) === 0);
  const word = top.y === 0 ? top.x : top.y;
  const zeros = countLeadingZeros(word) + 32 * u32(top.y === 0) + 64 * u32((digits.z | digits.w) === 0);
  const full = exact_raised(digits, min(zeros, 127));
  const bias = 0x3ff + (((full.z >> 11) & 1) | u32((full.x | full.y) !== 0));
  const low = full.z + bias;
  const high = full.w + u32(low < bias);
  const overflows = high < full.w;
  const rounded = vec3u(low & 0xfffff800, overflows ? 0x80000000 : high, u32(power - i32(zeros) + i32(overflows)));
  return vec4u(select(vec3u(0), rounded, exact_is_normal(kind)), bitcast<u32>(kind));
}

// The two top bits of each operand's digits are clear. `powers` has the place of the top one.
function exact_signed_sum(kinds: vec2, powers: vec2i, a: vec4u, b: vec4u, guard: u32): vec4u {
  const swaps = powers.x < powers.y;
  const power = max(powers.x, powers.y);
  const differs = exact_sign(kinds.x) !== exact_sign(kinds.y);
  const lesser = exact_lowered(select(b, a, swaps), abs(powers.x - powers.y));
  const sum = exact_long_sum(select(a, b, swaps), select(lesser, ~lesser, differs), u32(differs));
  const flip = sum.w & 0x80000000;
  const size = exact_long_sum(select(sum, ~sum, flip !== 0), vec4u(0), flip >> 31);
  const one = bitcast<f32>((exact_sign(swaps ? kinds.y : kinds.x) ^ flip) | 0x3f800000);
  const isPlain = max(exact_size(kinds.x), exact_size(kinds.y)) === 0x3f800000 ? any(size !== vec4u(0)) : false;
  return exact_rounded(isPlain ? one : exact_add(kinds.x, kinds.y, guard), power, size);
}

function exact_roomy(a: vec4u): vec4u {
  return vec4u(0, 0, (a.x >> 2) | (a.y << 30), a.y >> 2);
}

// The two words of a product.
function exact_long_product(a: u32, b: u32): vec2u {
  const first = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  const second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
  return vec2u(a * b, (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16));
}

// That of the digits, which have one bit of room each.
function exact_product(a: vec4u, b: vec4u): vec4u {
  const x = vec2u((a.x >> 1) | (a.y << 31), a.y >> 1);
  const y = vec2u((b.x >> 1) | (b.y << 31), b.y >> 1);
  const ends = vec4u(exact_long_product(x.x, y.x), exact_long_product(x.y, y.y));
  const some = exact_long_sum(ends, vec4u(0, exact_long_product(x.x, y.y), 0), 0);
  return exact_long_sum(some, vec4u(0, exact_long_product(x.y, y.x), 0), 0);
}

export function exact_wide_add(a: vec4u, b: vec4u, guard: u32): vec4u {
  const powers = vec2i(exact_power(a), exact_power(b)) + 2;
  return exact_signed_sum(vec2(exact_kind(a), exact_kind(b)), powers, exact_roomy(a), exact_roomy(b), guard);
}

export function exact_wide_negate(a: vec4u): vec4u {
  return vec4u(a.xyz, a.w ^ 0x80000000);
}

export function exact_wide_subtract(a: vec4u, b: vec4u, guard: u32): vec4u {
  return exact_wide_add(a, exact_wide_negate(b), guard);
}

export function exact_wide_multiply(a: vec4u, b: vec4u, guard: u32): vec4u {
  return exact_rounded(exact_multiply(exact_kind(a), exact_kind(b), guard), i32(a.z + b.z) + 3, exact_product(a, b));
}

export function exact_wide_multiply_add(a: vec4u, b: vec4u, c: vec4u, guard: u32): vec4u {
  const kinds = vec2(exact_multiply(exact_kind(a), exact_kind(b), guard), exact_kind(c));
  const powers = vec2i(exact_power(a) + exact_power(b) + 3, exact_power(c) + 2);
  return exact_signed_sum(kinds, powers, exact_product(a, b), exact_roomy(c), guard);
}

// One step of a long division or root: what is left in `xy`, doubled, and whether `step` went into it in `z`.
function exact_taken(rest: vec2u, step: vec2u): vec3u {
  const less = vec2u(rest.x - step.x, rest.y - step.y - u32(rest.x < step.x));
  const left = select(less, rest, less.y >= 0x80000000);
  return vec3u(left.x << 1, (left.y << 1) | (left.x >> 31), u32(less.y < 0x80000000));
}

export function exact_wide_divide(a: vec4u, b: vec4u, guard: u32): vec4u {
  let rest = exact_roomy(a).zw;
  let digits = vec2u(0);
  for (let place = guard; place < 56; place++) {
    const taken = exact_taken(rest, exact_roomy(b).zw);
    rest = taken.xy;
    digits = vec2u((digits.x << 1) | taken.z, (digits.y << 1) | (digits.x >> 31));
  }
  const kind = exact_multiply(exact_kind(a), exact_inverse_kind(exact_kind(b)), guard);
  return exact_rounded(kind, i32(a.z - b.z) + 8, vec4u(rest.x | rest.y, 0, digits));
}

export function exact_wide_sqrt(a: vec4u, guard: u32): vec4u {
  let rest = exact_lowered(vec4u(0, 0, a.xy), 4 - i32(a.z & 1)).zw;
  let root = vec2u(0);
  let bit = vec2u(0, 1 << 27);
  for (let place = guard; place < 56; place++) {
    // Twice the root so far has no bit in common with the next one.
    const taken = exact_taken(rest, vec2u(root.x << 1, (root.y << 1) | (root.x >> 31)) | bit);
    rest = taken.xy;
    root |= bit * taken.z;
    bit = vec2u((bit.x >> 1) | (bit.y << 31), bit.y >> 1);
  }
  const kind = a.w > 0x80000000 ? exact_nan(guard) : exact_kind(a);
  return exact_rounded(kind, (i32(a.z) >> 1) + 4, vec4u(rest.x | rest.y, 0, root));
}

export function exact_wide_abs(a: vec4u): vec4u {
  return vec4u(a.xyz, a.w & 0x7fffffff);
}

export function exact_wide_copysign(a: vec4u, b: vec4u): vec4u {
  return vec4u(a.xyz, (a.w & 0x7fffffff) | (b.w & 0x80000000));
}

export function exact_wide_is_negative(a: vec4u): bool {
  return a.w >= 0x80000000;
}

export function exact_wide_equal(a: vec4u, b: vec4u, guard: u32): bool {
  return exact_equal(exact_kind(a), exact_kind(b), guard) ? all(a.xyz === b.xyz) : false;
}

export function exact_wide_less(a: vec4u, b: vec4u, guard: u32): bool {
  const low = select(a, b, exact_wide_is_negative(a));
  const high = select(b, a, exact_wide_is_negative(a));
  const isSmaller = low.z !== high.z ? i32(low.z) < i32(high.z) : low.y !== high.y ? low.y < high.y : low.x < high.x;
  return a.w === b.w ? isSmaller : exact_less(exact_kind(a), exact_kind(b), guard);
}

// For a number below 2^51. Adding 1.5 * 2^52 leaves it no fraction.
export function exact_wide_round(a: vec4u, guard: u32): vec4u {
  const rounder = vec4u(0, 0xc0000000, 52, 0x3f800000);
  return exact_wide_copysign(exact_wide_subtract(exact_wide_add(a, rounder, guard), rounder, guard), a);
}

export function exact_wide_from_f32(x: f32): vec4u {
  const plain = vec4u(0, exact_digits(x) << 8, u32(exact_biased(x) - 127), exact_sign(x) | 0x3f800000);
  return select(vec4u(0, 0, 0, exact_biased(x) === 0 ? exact_sign(x) : bitcast<u32>(x)), plain, exact_is_normal(x));
}

export function exact_wide_to_f32(a: vec4u): f32 {
  const up = ((a.y & 255) + 127 + (((a.y >> 8) & 1) | u32(a.x !== 0))) >> 8;
  const plain = exact_packed(a.w & 0x80000000, i32(a.z) + 127, (a.y >> 8) + up);
  return exact_is_normal(exact_kind(a)) ? plain : exact_kind(a);
}

// Two to the power of a number's lowest 11 bits, less their bias.
export function exact_wide_from_exponent(a: vec4u): vec4u {
  return vec4u(0, 0x80000000, ((a.x >> 11) & 0x7ff) - 1023, 0x3f800000);
}

export function exact_wide_negated_if_odd(a: vec4u, count: vec4u): vec4u {
  return vec4u(a.xyz, a.w ^ ((count.x >> 11) << 31));
}

// The exponent of the power of two that is nearest by ratio. The digits are those of the root of 2.
export function exact_wide_octave(a: vec4u): i32 {
  return i32(a.z) + i32(a.y !== 0xb504f333 ? a.y > 0xb504f333 : a.x >= 0xf9de6800);
}

export function exact_wide_lowered_by(a: vec4u, octave: i32): vec4u {
  return vec4u(a.xy, a.z - u32(octave), a.w);
}
