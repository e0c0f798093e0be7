"use typeshade";

// What the front end calls where an operator or a builtin will not do. One that treats whole
// numbers apart has a `@derivative`, because the path that those take would give zero.

// The builtin `random(seed)`. It hashes the seed's bits with integers, so every tier agrees.

function random_mix(word: u32): u32 {
  let h: u32 = word + 0x9e3779b9;
  h = (h ^ (h >> 16)) * 0x85ebca6b;
  h = (h ^ (h >> 13)) * 0xc2b2ae35;
  return h ^ (h >> 16);
}

// The two zeros are one seed, since a target may not keep them apart.
function random_step(state: u32, seed: f32): u32 {
  const bits = bitcast<u32>(seed);
  return random_mix(state ^ (bits === 0x80000000 ? 0 : bits));
}

function random_unit(word: u32): f32 {
  return f32(word >> 8) * (1 / 16777216);
}

function random1(seed: f32): f32 {
  return random_unit(random_step(0, seed));
}

function random2(seed: vec2): f32 {
  return random_unit(random_step(random_step(0, seed.x), seed.y));
}

function random3(seed: vec3): f32 {
  return random_unit(random_step(random_step(random_step(0, seed.x), seed.y), seed.z));
}

// What `x | 0` makes of a float.
function low_bits<T>(x: T): i32 {
  if (abs(x) < 2147483648) return i32(x);
  const rest = x - 4294967296 * trunc(x * (1 / 4294967296));
  const bits = abs(x) < 1e25 ? i32(u32(abs(rest))) : i32(0);
  return x < 0 ? 0 - bits : bits;
}

// A quotient that is whole where it should be, although a GPU's division may be a little off.
@derivative((a: T, b: T, d: T): [T, T] => [d / b, (-d * a) / b / b])
function snapped_quotient<T>(a: T, b: T): T {
  const quotient = a / b;
  const nearest = round(quotient);
  return nearest * b === a ? nearest : quotient;
}

function magnitude<T>(x: T): u32 {
  return u32(abs(x));
}

// `(a * b + c) % m` with a product of 64 bits. The result is the bits of either integer type.
function product_remainder<A, B, C>(a: A, b: B, c: C, m: C): i32 {
  const x = magnitude(a);
  const y = magnitude(b);
  const z = magnitude(c);
  const modulus = magnitude(m);
  let negative = (a < 0) !== (b < 0);
  const middle = (x >> 16) * (y & 0xffff) + (((x & 0xffff) * (y & 0xffff)) >> 16);
  let high = (x >> 16) * (y >> 16) + (middle >> 16) + (((middle & 0xffff) + (x & 0xffff) * (y >> 16)) >> 16);
  let low = x * y;
  if (negative === (c < 0)) {
    low += z;
    high += u32(low < z);
  } else if (high === 0 && low < z) {
    low = z - low;
    negative = !negative;
  } else {
    high -= u32(low < z);
    low -= z;
  }
  let rest = (high === 0 ? low : high) % modulus;
  if (high !== 0) {
    for (let bit: u32 = 0; bit < 32; bit++) {
      const carries = rest >= 0x80000000;
      rest = (rest << 1) | ((low >> (31 - bit)) & 1);
      if (carries || rest >= modulus) rest -= modulus;
    }
  }
  return negative ? 0 - i32(rest) : i32(rest);
}

// The same for floats, if they are whole and an `f32` would round their product.
@derivative((a: A, b: B, c: f32, m: f32, d: f32): [f32, f32, f32, f32] => [
  d * f32(b),
  d * f32(a),
  d,
  -d * trunc((f32(a) * f32(b) + c) / m),
])
function float_product_remainder<A, B>(a: A, b: B, c: f32, m: f32): f32 {
  const all = vec4(f32(a), f32(b), c, m);
  const whole = !any(trunc(all) !== all) && !any(abs(all) > 4294967040) && m !== 0;
  const product = f32(a) * f32(b);
  if (whole && abs(product) + abs(c) >= 16777216 && abs(m) <= 2147483648) return f32(product_remainder(a, b, c, m));
  return (product + c) % m;
}

@derivative((hash: T, m: f32, d: f32): [f32, f32] => [d, -d * trunc(f32(hash) / m)])
function hash_remainder<T>(hash: T, m: f32): f32 {
  if (m !== trunc(m) || m === 0 || abs(m) > 4294967040) return f32(hash) % m;
  return sign(f32(hash)) * f32(magnitude(hash) % magnitude(m));
}

// A whole exponent multiplies, so that `10 ** n` is exact and a base may be negative.
@derivative((base: T, exponent: T, d: T): [T, T] => [
  exponent === 0 && base === 0 ? 0 : d * exponent * whole_power(base, exponent - 1),
  base === 0 ? 0 : d * whole_power(base, exponent) * log(base),
])
function whole_power<T>(base: T, exponent: T): T {
  if (exponent !== trunc(exponent) || abs(exponent) > 1024) return pow(base, exponent);
  let product: T = 1;
  let square = base;
  for (let bits = u32(abs(exponent)); bits > 0; bits >>= 1) {
    if ((bits & 1) === 1) product *= square;
    if (bits > 1) square *= square;
  }
  return exponent < 0 ? 1 / product : product;
}

// By its bits, since a GPU may assume that `x !== x` is false.
function is_nan<T>(x: T): bool {
  return (bitcast<u32>(f32(x)) & 0x7fffffff) > 0x7f800000;
}

function is_finite<T>(x: T): bool {
  return !is_nan(x) && abs(x) < Infinity;
}

function is_integer<T>(x: T): bool {
  return is_finite(x) && trunc(x) === x;
}

function is_safe_integer<T>(x: T): bool {
  return is_integer(x) && abs(x) < 9007199254740992;
}

// `a - b` of two integers, rounded instead of wrapped.
function prelude_difference<T>(a: T, b: T): f32 {
  return a < b ? -f32(u32(b - a)) : f32(u32(a - b));
}

// Where a bound of `slice` falls: from the end if it is negative, and never outside.
function slice_bound(bound: i32, length: i32): i32 {
  return bound < 0 ? max(length + bound, 0) : min(bound, length);
}

function reverse_part<T>(list: T[], start: i32, end: i32): void {
  for (let low = start, high = end - 1; low < high; low++, high--) {
    const kept = list[low];
    list[low] = list[high];
    list[high] = kept;
  }
}

function reverse<T>(list: T[]): void {
  const last = i32(list.length) - 1;
  for (let low: i32 = 0; low < (last + 1) / 2; low++) {
    const kept = list[low];
    list[low] = list[last - low];
    list[last - low] = kept;
  }
}

function move_first_to_end<T>(list: T[]): void {
  const first = list[0];
  for (let at = 1; at < list.length; at++) list[at - 1] = list[at];
  list[list.length - 1] = first;
}

function remove_range<T>(list: T[], start: number, count: number): void {
  const length = i32(list.length);
  const from = slice_bound(i32(start), length);
  const removed = clamp(i32(count), 0, length - from);
  for (let at = from; at + removed < length; at++) list[at] = list[at + removed];
  for (let left = removed; left > 0; left--) list.pop();
}

function sort_part<T>(list: T[], start: i32, end: i32, compare: (a: T, b: T) => number): void {
  for (let next = start + 1; next < end; next++) {
    const moved = list[next];
    let at = next;
    for (; at > start && compare(moved, list[at - 1]) < 0; at--) list[at] = list[at - 1];
    list[at] = moved;
  }
}

function sort_short<T>(list: T[], compare: (a: T, b: T) => number): void {
  sort_part(list, 0, list.length, compare);
}

// Stable and in place. Two sorted runs are merged by swapping the blocks that are on the wrong side
// of their centre, which leaves two merges of half the size.
function sort_long<T>(list: T[], compare: (a: T, b: T) => number): void {
  const length: i32 = list.length;
  for (let start: i32 = 0; start < length; start += 16) sort_part(list, start, min(start + 16, length), compare);
  const waiting = array<vec3i, 32>();
  for (let width: i32 = 16; width < length; width *= 2) {
    for (let first: i32 = 0; first + width < length; first += 2 * width) {
      waiting[0] = vec3i(first, first + width, min(first + 2 * width, length));
      for (let count: i32 = 1; count > 0; ) {
        count--;
        const { x: start, y: middle, z: end } = waiting[count];
        if (start >= middle || middle >= end || compare(list[middle], list[middle - 1]) >= 0) continue;
        const centre = start + (end - start) / 2;
        let low = max(start, centre + middle - end);
        for (let high = min(middle, centre); low < high; ) {
          const probe = low + (high - low) / 2;
          if (compare(list[centre + middle - probe - 1], list[probe]) < 0) high = probe;
          else low = probe + 1;
        }
        const last = centre + middle - low;
        reverse_part(list, low, middle);
        reverse_part(list, middle, last);
        reverse_part(list, low, last);
        waiting[count] = vec3i(start, low, centre);
        waiting[count + 1] = vec3i(centre, last, end);
        count += 2;
      }
    }
  }
}

// The elements that one iteration of a parallel sort puts in place.
const CHUNK: i32 = 8;

// Merges neighbouring runs of a width. Each chunk of the result first finds how far into its left
// run it starts. If those places are out of order, so is the comparator, and `faults` says so.
function merge_runs<T>(from: T[], to: T[], starts: array<i32>, faults: array<u32>, width: i32, compare: (a: T, b: T) => number): void {
  const length: i32 = from.length;
  const chunks: i32 = starts.length;
  for (let chunk: i32 = 0; chunk < chunks; chunk++) {
    const first = chunk * CHUNK;
    const start = first & -(2 * width);
    const middle = min(start + width, length);
    let low = max(start, middle + first - min(middle + width, length));
    for (let high = min(middle, first); low < high; ) {
      const probe = low + ((high - low) >> 1);
      if (compare(from[middle + first - probe - 1], from[probe]) < 0) high = probe;
      else low = probe + 1;
    }
    starts[chunk] = low;
  }
  for (let chunk: i32 = 0; chunk < chunks; chunk++) {
    const first = chunk * CHUNK;
    const middle = min((first & -(2 * width)) + width, length);
    const end = min(middle + width, length);
    const next = min(first + CHUNK, end);
    const leftEnd = next < end ? starts[chunk + 1] : middle;
    const rightEnd = middle + next - leftEnd;
    let left = starts[chunk];
    let right = middle + first - left;
    if (leftEnd < left || rightEnd < right) {
      faults[0] |= 1;
      continue;
    }
    let lefts = from[min(left, length - 1)];
    let rights = from[min(right, length - 1)];
    for (let at: i32 = 0; at < CHUNK; at++) {
      if (first + at >= length) break;
      const takesRight = left === leftEnd || (right < rightEnd && compare(rights, lefts) < 0);
      to[chunk * CHUNK + at] = takesRight ? rights : lefts;
      left += i32(!takesRight);
      right += i32(takesRight);
      const fresh = from[min(takesRight ? right : left, length - 1)];
      lefts = takesRight ? lefts : fresh;
      rights = takesRight ? fresh : rights;
    }
  }
}

// A stable merge sort whose loops run in parallel (Rule 8.22).
function prelude_sort_unsized<T>(list: T[], compare: (a: T, b: T) => number): void {
  const length: i32 = list.length;
  const sorted = new Array<T>(length);
  const other = new Array<T>(length);
  const starts = new Array<i32>((length + CHUNK - 1) / CHUNK);
  const faults = new Array<u32>(min(length, 1));
  for (let chunk: i32 = 0; chunk < starts.length; chunk++) {
    const count = min(length - chunk * CHUNK, CHUNK);
    const own = array<T, CHUNK>();
    for (let at: i32 = 0; at < CHUNK; at++) own[at] = list[min(chunk * CHUNK + at, length - 1)];
    for (let round: i32 = 1; round < CHUNK; round++) {
      for (let at: i32 = round; at > 0; at--) {
        const earlier = own[at - 1];
        const later = own[at];
        const swaps = round < count && compare(later, earlier) < 0;
        own[at - 1] = swaps ? later : earlier;
        own[at] = swaps ? earlier : later;
      }
    }
    for (let at: i32 = 0; at < CHUNK; at++) if (at < count) sorted[chunk * CHUNK + at] = own[at];
  }
  for (let width = CHUNK; width < length; width *= 4) {
    merge_runs(sorted, other, starts, faults, width, compare);
    merge_runs(other, sorted, starts, faults, 2 * width, compare);
  }
  if (faults.some((fault) => fault !== 0)) sort_long(list, compare);
  else for (let at: i32 = 0; at < length; at++) list[at] = sorted[at];
}

// `sort()` of a typed array, where -0 comes before 0, and NaN last.
function sort_integers<T>(list: T[]): void {
  list.sort((a, b) => (a < b ? -1 : 0));
}

function float_rank(x: f32): u32 {
  const bits = bitcast<u32>(x);
  return is_nan(x) ? 0xffffffff : bits >= 0x80000000 ? ~bits : bits | 0x80000000;
}

function sort_floats(list: f32[]): void {
  list.sort((a, b) => (float_rank(a) < float_rank(b) ? -1 : 0));
}

function sort_numbers<T>(list: T[]): void {
  list.sort((a, b) => (a < b || (!(a > b) && float_rank(f32(a)) < float_rank(f32(b))) ? -1 : 0));
}

// No gradient passes through it (Rule 8.25).
function stopGradient<T>(x: T): T {
  return x;
}
