const QUARTER: f32 = 0.25;
const BIG: f32 = 20000000.0;

fn byContext(k: u32) -> array<u32, 4> {
  let top = 0xffffffffu;
  let whole = 200u;
  return array<u32, 4>(top - k, max(7u, k), k / 2u + whole, select(2u, 1u, k > 5u));
}

fn undecided(x: f32) -> array<f32, 3> {
  let n = 3.0;
  return array<f32, 3>(x * QUARTER, x + 0.75, n * 0.5);
}

fn exactConstant(k: u32) -> u32 {
  return 0x1312d01u + k;
}

fn unsignedByUse(k: u32) -> u32 {
  var hits = 1u;
  hits -= k;
  return hits;
}

fn indexAndFloatByUse(w: array<f32, 4>) -> f32 {
  var at = 2;
  var mass = 0.0;
  mass += w[at];
  at++;
  mass += w[at];
  return mass;
}
