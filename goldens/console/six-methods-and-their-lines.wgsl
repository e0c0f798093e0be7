fn report(level: f32, count: i32) -> f32 {
  let doubled = level + level;
  if count < 0 {} else {}
  return doubled;
}
