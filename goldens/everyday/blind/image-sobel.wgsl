const KX = array<array<f32, 3>, 3>(array<f32, 3>(-1.0, 0.0, 1.0), array<f32, 3>(-2.0, 0.0, 2.0), array<f32, 3>(-1.0, 0.0, 1.0));
const KY = array<array<f32, 3>, 3>(array<f32, 3>(-1.0, -2.0, -1.0), array<f32, 3>(), array<f32, 3>(1.0, 2.0, 1.0));
