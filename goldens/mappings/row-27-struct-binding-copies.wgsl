struct Box {
  size: f32,
  sides: array<f32, 2>,
}

fn writeOriginal(k: f32) -> array<f32, 2> {
  var a = Box(1.0, array<f32, 2>(2.0, 3.0));
  let b = a;
  a.size = k;
  return array<f32, 2>(a.size, b.size);
}

fn writeCopy(k: f32) -> array<f32, 2> {
  let a = Box(1.0, array<f32, 2>(2.0, 3.0));
  var b = a;
  b.sides[1] = k;
  return array<f32, 2>(a.sides[1], b.sides[1]);
}
