struct Optional_f32 {
  value: f32,
  present: bool,
}

struct Struct_lo_hi_steps {
  lo: f32,
  hi: f32,
  steps: Optional_f32,
}

fn main_f(target_: f32, x: f32) -> f32 {
  return x * x * x - target_ - 1.0;
}

fn bisect_main_f(target_: f32, argument0: Struct_lo_hi_steps) -> f32 {
  var lo = argument0.lo;
  var hi = argument0.hi;
  var steps = select(30.0, argument0.steps.value, argument0.steps.present);
  loop {
    let _old = steps;
    steps = _old - 1.0;
    if !(abs(_old) > 0.0) {
      break;
    }
    let mid = (lo + hi) / 2.0;
    if main_f(target_, mid) > 0.0 {
      hi = mid;
    } else {
      lo = mid;
    }
  }
  return (lo + hi) / 2.0;
}

fn main(target_: f32) -> f32 {
  return bisect_main_f(target_, Struct_lo_hi_steps(0.0, 5.0, Optional_f32()));
}
