struct RGB {
  r: f32,
  g: f32,
  b: f32,
}

fn sepia(argument0: RGB) -> RGB {
  let r = argument0.r;
  let g = argument0.g;
  let b = argument0.b;
  return RGB(min(255.0, 0.393 * r + 0.769 * g + 0.189 * b), min(255.0, 0.349 * r + 0.686 * g + 0.168 * b), min(255.0, 0.272 * r + 0.534 * g + 0.131 * b));
}
