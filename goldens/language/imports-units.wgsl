const Unit_Inch: i32 = 0;
const Unit_Foot: i32 = 1;
const PER_FOOT: f32 = 12.0;

fn toInches(x: f32, unit: i32) -> f32 {
  return select(x, x * PER_FOOT, unit == Unit_Foot);
}
