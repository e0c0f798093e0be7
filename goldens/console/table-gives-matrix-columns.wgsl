struct Frame {
  id: u32,
  basis: mat3x2f,
}

fn show(wide: mat3x2f) {
  let tall = transpose(wide);
  let frame = Frame(7u, wide);
}
