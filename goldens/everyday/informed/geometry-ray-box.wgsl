struct Struct_lo_hi_dir {
  lo: f32,
  hi: f32,
  dir: f32,
}

fn is_nan_f32(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_finite_f32(x: f32) -> bool {
  return !is_nan_f32(x) && abs(x) < bitcast<f32>(_at_run_time(0x7f800000u));
}

fn main(dx: f32, dy: f32) -> f32 {
  let slabs = array<Struct_lo_hi_dir, 2>(Struct_lo_hi_dir(2.0, 5.0, dx), Struct_lo_hi_dir(-1.0, 2.0, dy));
  var near = bitcast<f32>(_at_run_time(0xff800000u));
  var far = bitcast<f32>(_at_run_time(0x7f800000u));
  for (var _i = 0u; _i < 2u; _i++) {
    let _at = _i;
    let lo = slabs[_at].lo;
    let hi = slabs[_at].hi;
    let dir = slabs[_at].dir;
    var t0 = lo / dir;
    var t1 = hi / dir;
    if t0 > t1 {
      let _d = t1;
      let _d_1 = t0;
      t0 = _d;
      t1 = _d_1;
    }
    near = max(near, t0);
    far = min(far, t1);
  }
  return select(-1.0, near, near <= far && is_finite_f32(near));
}

fn _at_run_time(value: u32) -> u32 {
  return value;
}
