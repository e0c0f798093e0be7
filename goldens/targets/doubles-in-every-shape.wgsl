struct df64_vec3 {
  hi: vec3f,
  lo: vec3f,
}

struct _Pad16_vec2 {
  @size(16) v: vec2f,
}

struct df64_vec2 {
  hi: vec2f,
  lo: vec2f,
}

struct Orbit {
  count: u32,
  centre: df64_vec3,
  steps: array<_Pad16_vec2, 2>,
  turn: array<df64_vec2, 2>,
  drift: df64_vec2,
}

const THIRD = vec2f(0.33333334, -9.934108e-9);

@group(0) @binding(0) var<uniform> orbit: Orbit;
@group(0) @binding(1) var _fp64: texture_2d<f32>;

fn df64_keep(x: f32, guard: u32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) ^ guard);
}

fn df64_sum(a: f32, b: f32, guard: u32) -> vec2f {
  let sum = df64_keep(a + b, guard);
  let fromB = df64_keep(sum - a, guard);
  let fromA = df64_keep(sum - fromB, guard);
  return vec2f(sum, df64_keep(df64_keep(a - fromA, guard) + df64_keep(b - fromB, guard), guard));
}

fn df64_finite(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) < 0x7f800000u;
}

fn df64_join(large: f32, small: f32, guard: u32) -> vec2f {
  let kept = df64_keep(select(0.0, small, df64_finite(large)), guard);
  let sum = df64_keep(large + kept, guard);
  let rest = df64_keep(kept - df64_keep(sum - large, guard), guard);
  return vec2f(select(sum, large, kept == 0.0), select(0.0, rest, df64_finite(sum)));
}

fn df64_add(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  let high = df64_sum(a.x, b.x, guard);
  let low = df64_sum(a.y, b.y, guard);
  let near = df64_join(high.x, high.y + low.x, guard);
  return df64_join(near.x, near.y + low.y, guard);
}

fn df64_subtract(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  return df64_add(a, -b, guard);
}

fn df64_product(a: f32, b: f32, guard: u32) -> vec2f {
  let aHigh = bitcast<f32>(bitcast<u32>(a) & (0xfffff000u ^ guard));
  let bHigh = bitcast<f32>(bitcast<u32>(b) & (0xfffff000u ^ guard));
  let aLow = df64_keep(a - aHigh, guard);
  let bLow = df64_keep(b - bHigh, guard);
  let product = df64_keep(a * b, guard);
  var rest = df64_keep(aHigh * bHigh - product, guard);
  rest = df64_keep(rest + aHigh * bLow, guard);
  rest = df64_keep(rest + aLow * bHigh, guard);
  return vec2f(product, df64_keep(rest + aLow * bLow, guard));
}

fn df64_multiply(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  let high = df64_product(a.x, b.x, guard);
  return df64_join(high.x, high.y + df64_keep(a.x * b.y + a.y * b.x, guard), guard);
}

fn df64_less_multiple(a: vec2f, b: vec2f, factor: f32, guard: u32) -> vec2f {
  let near = df64_subtract(a, df64_product(b.x, factor, guard), guard);
  return df64_subtract(near, df64_product(b.y, factor, guard), guard);
}

fn df64_settle(first: f32, refined: vec2f) -> vec2f {
  let rest = select(refined.y, 0.0, abs(refined.y) < abs(refined.x) * 5.55e-17);
  return select(vec2f(first, 0.0), vec2f(refined.x, rest), select(false, df64_finite(first), !(first == 0.0)));
}

fn df64_divide(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  let first = df64_keep(a.x / b.x, guard);
  var quotient = vec2f(first, 0.0);
  var digit = first;
  var rest = a;
  for (var pass_ = guard; pass_ < 2u; pass_++) {
    rest = df64_less_multiple(rest, b, digit, guard);
    digit = df64_keep(rest.x / b.x, guard);
    quotient = df64_add(quotient, vec2f(digit, 0.0), guard);
  }
  return df64_settle(first, quotient);
}

fn df64_sqrt(a: vec2f, guard: u32) -> vec2f {
  let first = df64_keep(sqrt(a.x), guard);
  var root = vec2f(first, 0.0);
  for (var pass_ = guard; pass_ < 2u; pass_++) {
    let rest = df64_less_multiple(df64_less_multiple(a, root, root.x, guard), root, root.y, guard);
    root = df64_add(root, vec2f(df64_keep(0.5 * rest.x / first, guard), 0.0), guard);
  }
  return df64_settle(first, root);
}

fn df64_unwound(a: vec2f, guard: u32) -> vec2f {
  let digits = array<f32, 8>(2670176.0, 14390161.0, 346751.0, 644596.0, 8211767.0, 7354072.0, 10839631.0, 1106960.0);
  let huge = abs(a.x) > 1073741800.0;
  var turns = vec2f(0.0, 0.0);
  for (var i = select(-1, 15, huge); i >= 0; i--) {
    let parts = df64_product(_ldexp(a[i & 1], -24 * (i >> 1u)), digits[i >> 1u] * 5.9604645e-8, guard);
    let fraction = parts - round(parts);
    turns = df64_add(turns, df64_sum(df64_keep(fraction.x, guard), df64_keep(fraction.y, guard), guard), guard);
    turns = df64_sum(df64_keep(turns.x - round(turns.x), guard), turns.y, guard);
  }
  return select(a, df64_multiply(turns, vec2f(6.2831855, -1.7484555e-7), guard), huge);
}

fn df64_floor(a: vec2f, guard: u32) -> vec2f {
  let whole = floor(a.x);
  return select(vec2f(whole, 0.0), df64_join(whole, floor(a.y), guard), whole == a.x);
}

fn df64_quarter(whole: vec2f) -> i32 {
  let rest = whole - 4.0 * trunc(whole * 0.25);
  return (i32(rest.x) + i32(rest.y)) & 3;
}

fn df64_less_equal(a: vec2f, b: vec2f) -> bool {
  return select((a.x < b.x), a.y <= b.y, a.x == b.x);
}

fn df64_less(a: vec2f, b: vec2f) -> bool {
  return select((a.x < b.x), (a.y < b.y), a.x == b.x);
}

fn df64_ceil(a: vec2f, guard: u32) -> vec2f {
  return -df64_floor(-a, guard);
}

fn df64_round(a: vec2f, guard: u32) -> vec2f {
  let below = df64_floor(a, guard);
  let tie = df64_add(below, vec2f(0.5, 0.0), guard);
  let odd = (df64_quarter(below) & 1) == 1;
  let up = select(df64_less(tie, a), df64_less_equal(tie, a), odd);
  return select(below, df64_ceil(a, guard), up);
}

fn df64_taylor(x: vec2f, highest: i32, lowest: i32, stride: i32, guard: u32) -> vec2f {
  let inverseFactorials = array<vec2f, 17>(vec2f(1.0, 0.0), vec2f(1.0, 0.0), vec2f(0.5, 0.0), vec2f(0.16666667, -4.967054e-9), vec2f(0.041666668, -1.2417635e-9), vec2f(0.008333334, -4.346172e-10), vec2f(0.0013888889, -3.3631094e-11), vec2f(0.0001984127, -2.7255969e-12), vec2f(0.000024801588, -3.406996e-13), vec2f(0.0000027557319, 3.7935712e-14), vec2f(2.755732e-7, -7.575112e-15), vec2f(2.5052108e-8, 4.417623e-16), vec2f(2.0876756e-9, 1.1082839e-16), vec2f(1.6059044e-10, -5.3525265e-18), vec2f(1.1470745e-11, 2.3722077e-19), vec2f(7.6471636e-13, 1.22007105e-20), vec2f(4.7794773e-14, 7.625444e-22));
  var series = vec2f(0.0, 0.0);
  for (var power = highest; power >= lowest; power -= stride) {
    series = df64_add(inverseFactorials[power], df64_multiply(series, x, guard), guard);
  }
  return series;
}

fn df64_wave(wound: vec2f, quarters: i32, guard: u32) -> vec2f {
  let a = df64_unwound(wound, guard);
  let turns = df64_round(df64_multiply(a, vec2f(0.63661975, 2.5682553e-8), guard), guard);
  let quarterTurn = array<f32, 4>(1.5707964, -4.371139e-8, -1.7151245e-15, 1.0562999e-23);
  var angle = a;
  for (var i = 0; i < 4; i++) {
    angle = df64_less_multiple(angle, turns, quarterTurn[i], guard);
  }
  let quadrant = df64_quarter(turns) + quarters;
  let isSine = (quadrant & 1) == 0;
  var series = df64_taylor(-df64_multiply(angle, angle, guard), select(16, 15, isSine), select(0, 1, isSine), 2, guard);
  series = select(series, df64_multiply(series, angle, guard), isSine);
  return select(-series, series, (quadrant & 2) == 0);
}

fn df64_sin(a: vec2f, guard: u32) -> vec2f {
  return df64_wave(a, 0, guard);
}

fn df64_cos(a: vec2f, guard: u32) -> vec2f {
  return df64_wave(a, 1, guard);
}

fn df64_trunc(a: vec2f, guard: u32) -> vec2f {
  return select(df64_floor(a, guard), df64_ceil(a, guard), a.x < 0.0);
}

fn df64_least(a: vec2f, b: vec2f) -> vec2f {
  return select(b, a, df64_less(a, b));
}

fn df64_greatest(a: vec2f, b: vec2f) -> vec2f {
  return select(b, a, df64_less(b, a));
}

fn df64_nan(a: vec2f) -> bool {
  return (bitcast<u32>(a.x) & 0x7fffffffu) > 0x7f800000u;
}

fn df64_to_bits(a: vec2f, least: vec2f, greatest: vec2f, guard: u32) -> i32 {
  let whole = df64_trunc(df64_least(df64_greatest(a, least), greatest), guard);
  let upper = trunc(whole.x * 0.000015258789);
  let lower = df64_keep(whole.x - upper * 65536.0, guard) + whole.y;
  return select(i32(upper) * 65536 + i32(lower), 0, df64_nan(a));
}

fn df64_to_i32(a: vec2f, guard: u32) -> i32 {
  return df64_to_bits(a, vec2f(-2147483600.0, 0.0), vec2f(2147483600.0, -1.0), guard);
}

fn df64_to_u32(a: vec2f, guard: u32) -> u32 {
  return u32(df64_to_bits(a, vec2f(0.0, 0.0), vec2f(4294967300.0, -1.0), guard));
}

fn df64_negate(a: vec2f) -> vec2f {
  return -a;
}

fn df64_from_i32(n: i32, guard: u32) -> vec2f {
  return df64_join(f32(n - (n & 255)), f32(n & 255), guard);
}

fn df64_abs(a: vec2f) -> vec2f {
  return vec2f(abs(a.x), select(a.y, -a.y, a.x < 0.0));
}

fn df64_fract_f64(a: vec2f, guard: u32) -> vec2f {
  return df64_subtract(a, df64_floor(a, guard), guard);
}

fn df64_multiply_vec3f64_f64(a: df64_vec3, b: vec2f, guard: u32) -> df64_vec3 {
  let x = df64_multiply(vec2f(a.hi.x, a.lo.x), b, guard);
  let y = df64_multiply(vec2f(a.hi.y, a.lo.y), b, guard);
  let z = df64_multiply(vec2f(a.hi.z, a.lo.z), b, guard);
  return df64_vec3(vec3f(x.x, y.x, z.x), vec3f(x.y, y.y, z.y));
}

fn df64_normalize_vec3f64(a: df64_vec3, guard: u32) -> df64_vec3 {
  let largest = df64_greatest(df64_greatest(df64_abs(vec2f(a.hi.x, a.lo.x)), df64_abs(vec2f(a.hi.y, a.lo.y))), df64_abs(vec2f(a.hi.z, a.lo.z)));
  let scale = select(select(vec2f(1.0, 0.0), vec2f(8.271806e-25, 0.0), df64_less(vec2f(1099511600000.0, 0.0), largest)), vec2f(1.2089258e+24, 0.0), df64_less(largest, vec2f(9.094947e-13, 0.0)));
  let scaled = df64_multiply(vec2f(a.hi.x, a.lo.x), scale, guard);
  let scaled_1 = df64_multiply(vec2f(a.hi.y, a.lo.y), scale, guard);
  let scaled_2 = df64_multiply(vec2f(a.hi.z, a.lo.z), scale, guard);
  let size = df64_sqrt(df64_add(df64_add(df64_multiply(scaled, scaled, guard), df64_multiply(scaled_1, scaled_1, guard), guard), df64_multiply(scaled_2, scaled_2, guard), guard), guard);
  let x = df64_divide(scaled, size, guard);
  let y = df64_divide(scaled_1, size, guard);
  let z = df64_divide(scaled_2, size, guard);
  return df64_vec3(vec3f(x.x, y.x, z.x), vec3f(x.y, y.y, z.y));
}

fn df64_lane_vec3f64_i32(a: df64_vec3, b: i32) -> vec2f {
  return vec2f(a.hi[b], a.lo[b]);
}

fn df64_dot_vec2f64(a: df64_vec2, b: df64_vec2, guard: u32) -> vec2f {
  return df64_add(df64_multiply(vec2f(a.hi.x, a.lo.x), vec2f(b.hi.x, b.lo.x), guard), df64_multiply(vec2f(a.hi.y, a.lo.y), vec2f(b.hi.y, b.lo.y), guard), guard);
}

fn df64_multiply_mat2f64_vec2f64(a: array<df64_vec2, 2>, b: df64_vec2, guard: u32) -> df64_vec2 {
  let x = df64_add(df64_multiply(vec2f(a[0].hi.x, a[0].lo.x), vec2f(b.hi.x, b.lo.x), guard), df64_multiply(vec2f(a[1].hi.x, a[1].lo.x), vec2f(b.hi.y, b.lo.y), guard), guard);
  let y = df64_add(df64_multiply(vec2f(a[0].hi.y, a[0].lo.y), vec2f(b.hi.x, b.lo.x), guard), df64_multiply(vec2f(a[1].hi.y, a[1].lo.y), vec2f(b.hi.y, b.lo.y), guard), guard);
  return df64_vec2(vec2f(x.x, y.x), vec2f(x.y, y.y));
}

fn df64_transpose_mat2f64(a: array<df64_vec2, 2>) -> array<df64_vec2, 2> {
  let x = vec2f(a[0].hi.x, a[0].lo.x);
  let y = vec2f(a[1].hi.x, a[1].lo.x);
  let x_1 = vec2f(a[0].hi.y, a[0].lo.y);
  let y_1 = vec2f(a[1].hi.y, a[1].lo.y);
  return array<df64_vec2, 2>(df64_vec2(vec2f(x.x, y.x), vec2f(x.y, y.y)), df64_vec2(vec2f(x_1.x, y_1.x), vec2f(x_1.y, y_1.y)));
}

fn df64_choose_bool_vec3f64(a: bool, b: df64_vec3, c: df64_vec3) -> df64_vec3 {
  let x = select(vec2f(c.hi.x, c.lo.x), vec2f(b.hi.x, b.lo.x), a);
  let y = select(vec2f(c.hi.y, c.lo.y), vec2f(b.hi.y, b.lo.y), a);
  let z = select(vec2f(c.hi.z, c.lo.z), vec2f(b.hi.z, b.lo.z), a);
  return df64_vec3(vec3f(x.x, y.x, z.x), vec3f(x.y, y.y, z.y));
}

fn df64_zyx_vec3f64(a: df64_vec3) -> df64_vec3 {
  let x = vec2f(a.hi.z, a.lo.z);
  let y = vec2f(a.hi.y, a.lo.y);
  let z = vec2f(a.hi.x, a.lo.x);
  return df64_vec3(vec3f(x.x, y.x, z.x), vec3f(x.y, y.y, z.y));
}

fn df64_guard() -> u32 {
  return bitcast<u32>(textureLoad(_fp64, vec2i(0, 0), 0).x) >> 31u;
}

fn arithmetic(a: vec2f, b: vec2f) -> array<vec2f, 8> {
  let guard = df64_guard();
  return array<vec2f, 8>(df64_add(a, b, guard), df64_subtract(a, b, guard), df64_multiply(a, b, guard), df64_divide(a, b, guard), df64_sqrt(a, guard), df64_sin(a, guard), df64_cos(b, guard), df64_add(df64_fract_f64(df64_multiply(a, vec2f(1000.0, 0.0), guard), guard), THIRD, guard));
}

fn whole(a: vec2f) -> vec4i {
  let guard = df64_guard();
  return vec4i(df64_to_i32(a, guard), df64_to_i32(df64_round(a, guard), guard), i32(df64_to_u32(df64_negate(a), guard)), df64_to_i32(df64_floor(df64_divide(df64_from_i32(df64_to_i32(a, guard), guard), vec2f(7.0, 0.0), guard), guard), guard));
}

fn shapes(lane: i32) -> df64_vec3 {
  let guard = df64_guard();
  var moved = df64_multiply_vec3f64_f64(df64_normalize_vec3f64(orbit.centre, guard), orbit.steps[lane].v, guard);
  {
    let lane_1 = lane;
    let value = df64_add(df64_lane_vec3f64_i32(moved, lane), df64_dot_vec2f64(df64_multiply_mat2f64_vec2f64(df64_transpose_mat2f64(orbit.turn), orbit.drift, guard), orbit.drift, guard), guard);
    moved.hi[lane_1] = value.x;
    moved.lo[lane_1] = value.y;
  }
  return df64_choose_bool_vec3f64(orbit.count > 1u, df64_zyx_vec3f64(moved), moved);
}

fn _ldexp(x: f32, exponent: i32) -> f32 {
  let bits = bitcast<u32>(x);
  let old = i32((bits >> 23u) & 255u);
  let sum = old + clamp(exponent, -255, 255);
  let size = select(0u, select(0x7f800000u, (u32(sum) << 23u) | (bits & 8388607u), sum < 255), sum > 0);
  return select(x, bitcast<f32>(size | (bits & 0x80000000u)), old > 0 && old < 255);
}
