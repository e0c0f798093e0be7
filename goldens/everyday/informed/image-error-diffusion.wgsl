struct Struct_dx_dy_k {
  dx: f32,
  dy: f32,
  k: f32,
}

const TAPS = array<Struct_dx_dy_k, 4>(Struct_dx_dy_k(1.0, 0.0, 0.4375), Struct_dx_dy_k(-1.0, 1.0, 0.1875), Struct_dx_dy_k(0.0, 1.0, 0.3125), Struct_dx_dy_k(1.0, 1.0, 0.0625));
