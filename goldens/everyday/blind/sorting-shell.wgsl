const GAPS = array<f32, 5>(57.0, 23.0, 10.0, 4.0, 1.0);
const GAPS_u32 = array<u32, 5>(57u, 23u, 10u, 4u, 1u);
