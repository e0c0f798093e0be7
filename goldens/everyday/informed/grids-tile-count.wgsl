struct Struct_width_height {
  width: f32,
  height: f32,
}

struct Struct_across_down_used {
  across: f32,
  down: f32,
  used: f32,
}

struct Struct_across_down {
  across: f32,
  down: f32,
}

fn snapped_quotient_f32(a: f32, b: f32) -> f32 {
  let quotient = a / b;
  let nearest = round(quotient);
  return select(quotient, nearest, nearest * b == a);
}

fn tiles(argument0: Struct_width_height, tile: f32) -> Struct_across_down_used {
  let width = argument0.width;
  let height = argument0.height;
  let across = ceil(snapped_quotient_f32(width, tile));
  let down = ceil(snapped_quotient_f32(height, tile));
  let _value = width * height / (across * down * (tile * tile));
  return Struct_across_down_used(across, down, select(0.0, _value, abs(_value) > 0.0));
}

fn tiles_f32(argument0: Struct_width_height, tile: f32) -> Struct_across_down_used {
  let width = argument0.width;
  let height = argument0.height;
  let across = ceil(snapped_quotient_f32(width, tile));
  let down = ceil(snapped_quotient_f32(height, tile));
  let _value = width * height / (across * down * (tile * tile));
  return Struct_across_down_used(across, down, select(0.0, _value, abs(_value) > 0.0));
}

fn main(size: Struct_width_height) -> array<f32, 4> {
  let _d = tiles_f32(size, 16.0);
  let used = _d.used;
  let counts = Struct_across_down(_d.across, _d.down);
  return array<f32, 4>(counts.across, counts.down, used, tiles_f32(size, 7.0).across);
}
