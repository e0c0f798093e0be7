struct Optional_f32 {
  value: f32,
  present: bool,
}

struct Optional_bool {
  value: bool,
  present: bool,
}

struct Options {
  gain: Optional_f32,
  bias: Optional_f32,
  invert: Optional_bool,
}

struct Struct_gain_bias {
  gain: f32,
  bias: f32,
}

fn adjust(p: f32, argument0: Options) -> f32 {
  let gain = select(1.0, argument0.gain.value, argument0.gain.present);
  let bias = select(0.0, argument0.bias.value, argument0.bias.present);
  let invert = argument0.invert;
  let v = min(255.0, p * gain + bias);
  return select(v, 255.0 - v, invert.value);
}

fn main_f(base: Struct_gain_bias, p: f32) -> f32 {
  return adjust(p, Options(Optional_f32(), Optional_f32(), Optional_bool())) + adjust(p, Options(Optional_f32(base.gain, true), Optional_f32(base.bias, true), Optional_bool())) + adjust(p, Options(Optional_f32(base.gain, true), Optional_f32(0.0, true), Optional_bool(true, true))) / 2.0;
}
