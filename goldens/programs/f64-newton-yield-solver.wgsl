struct Settings {
  guess: vec2f,
  precision_: vec2f,
  maxSteps: u32,
}

struct Account {
  first: u32,
  count: u32,
}

struct Solution {
  yearly: vec2f,
  halfYearly: vec2f,
  converged: u32,
}

struct CompensatedSum {
  total: vec2f,
  lost: vec2f,
}

struct Valuation {
  worth: vec2f,
  slope: vec2f,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> accounts: array<Account>;
@group(0) @binding(2) var<storage, read> flows: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> solutions: array<Solution>;
@group(0) @binding(4) var _fp64: texture_2d<f32>;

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

fn df64_multiply(a: vec2f, b: vec2f, guard: u32) -> vec2f {
  let high = df64_product(a.x, b.x, guard);
  return df64_join(high.x, high.y + df64_keep(a.x * b.y + a.y * b.x, guard), guard);
}

fn df64_from_f32(x: f32) -> vec2f {
  return vec2f(x, 0.0);
}

fn df64_less(a: vec2f, b: vec2f) -> bool {
  return select((a.x < b.x), (a.y < b.y), a.x == b.x);
}

fn df64_abs(a: vec2f) -> vec2f {
  return vec2f(abs(a.x), select(a.y, -a.y, a.x < 0.0));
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

fn df64_guard() -> u32 {
  return bitcast<u32>(textureLoad(_fp64, vec2i(0, 0), 0).x) >> 31u;
}

fn CompensatedSum_add(self_: ptr<function, CompensatedSum>, term: vec2f) {
  let guard = df64_guard();
  let corrected = df64_subtract(term, (*self_).lost, guard);
  let next = df64_add((*self_).total, corrected, guard);
  (*self_).lost = df64_subtract(df64_subtract(next, (*self_).total, guard), corrected, guard);
  (*self_).total = next;
}

fn CompensatedSum_new() -> CompensatedSum {
  var self_: CompensatedSum;
  self_.total = vec2f(0.0, 0.0);
  self_.lost = vec2f(0.0, 0.0);
  return self_;
}

fn valueAt(account: Account, rate: vec2f) -> Valuation {
  let guard = df64_guard();
  let discount = df64_divide(vec2f(1.0, 0.0), df64_add(vec2f(1.0, 0.0), rate, guard), guard);
  var worth = CompensatedSum_new();
  var slope = CompensatedSum_new();
  var factor = vec2f(1.0, 0.0);
  for (var year = 0u; year < account.count; year++) {
    let present = df64_multiply(flows[account.first + year], factor, guard);
    CompensatedSum_add(&worth, present);
    CompensatedSum_add(&slope, df64_multiply(df64_multiply(present, discount, guard), df64_from_f32(-f32(year)), guard));
    factor = df64_multiply(factor, discount, guard);
  }
  return Valuation(worth.total, slope.total);
}

@compute @workgroup_size(4)
fn solve(@builtin(global_invocation_id) id: vec3u) {
  let guard = df64_guard();
  if id.x >= arrayLength(&accounts) {
    return;
  }
  let account = accounts[id.x];
  var rate = settings.guess;
  var converged = 0u;
  for (var attempt = 0u; attempt < settings.maxSteps; attempt++) {
    let _d = valueAt(account, rate);
    let worth = _d.worth;
    let slope = _d.slope;
    if df64_less(df64_abs(slope), vec2f(1e-9, 2.828193e-17)) {
      break;
    }
    let change = df64_divide(worth, slope, guard);
    rate = df64_subtract(rate, change, guard);
    if df64_less(df64_abs(change), settings.precision_) {
      converged = 1u;
      break;
    }
  }
  solutions[id.x] = Solution(rate, df64_subtract(df64_sqrt(df64_add(vec2f(1.0, 0.0), rate, guard), guard), vec2f(1.0, 0.0), guard), converged);
}

fn compound(principal: vec2f, yearlyRate: vec2f, months: u32) -> vec2f {
  let guard = df64_guard();
  var balance = CompensatedSum_new();
  CompensatedSum_add(&balance, principal);
  for (var month = 0u; month < months; month++) {
    let interest = df64_divide(df64_multiply(balance.total, yearlyRate, guard), vec2f(12.0, 0.0), guard);
    CompensatedSum_add(&balance, interest);
  }
  return balance.total;
}
