const EMPTY: f32 = -1.0;
