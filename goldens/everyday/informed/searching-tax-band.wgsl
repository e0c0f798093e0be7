struct Struct_from_to_rate {
  from_: f32,
  to: f32,
  rate: f32,
}

struct Optional_from_to_rate {
  value: Struct_from_to_rate,
  present: bool,
}

struct Optional_f32 {
  value: f32,
  present: bool,
}

fn main_p(income: f32, argument0: Struct_from_to_rate) -> bool {
  let from_ = argument0.from_;
  let to = argument0.to;
  return income >= from_ && income < to;
}

fn array_findIndex_main_p(income: f32) -> i32 {
  var acc = -1;
  for (var i = 0; i < 3; i++) {
    if main_p(income, array<Struct_from_to_rate, 3>(Struct_from_to_rate(0.0, 10000.0, 0.0), Struct_from_to_rate(10000.0, 40000.0, 0.25), Struct_from_to_rate(40000.0, bitcast<f32>(_at_run_time(0x7f800000u)), 0.5))[i]) {
      acc = i;
      break;
    }
  }
  return acc;
}

fn main(income: f32) -> f32 {
  let _d = array_findIndex_main_p(income);
  var band: Optional_from_to_rate;
  if !(_d < 0) {
    band = Optional_from_to_rate(array<Struct_from_to_rate, 3>(Struct_from_to_rate(0.0, 10000.0, 0.0), Struct_from_to_rate(10000.0, 40000.0, 0.25), Struct_from_to_rate(40000.0, bitcast<f32>(_at_run_time(0x7f800000u)), 0.5))[_d], true);
  } else {
    band = Optional_from_to_rate();
  }
  var _value: Optional_f32;
  if band.present {
    _value = Optional_f32(band.value.rate, true);
  } else {
    _value = Optional_f32();
  }
  return select(-1.0, _value.value, _value.present);
}

fn _at_run_time(value: u32) -> u32 {
  return value;
}
