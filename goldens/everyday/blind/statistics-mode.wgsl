fn array_indexOf(list: array<f32, 6>, value: f32) -> i32 {
  var acc = -1;
  for (var i = 0; i < 6; i++) {
    if list[i] == value {
      acc = i;
      break;
    }
  }
  return acc;
}
