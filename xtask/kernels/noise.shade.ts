"use typeshade";

declare const n: uniform<u32>;
declare const out: storage<array<f32>, "read_write">;

// Six octaves of waves, each bending the next.
function waves(start: vec2): f32 {
  let p = start;
  let height = 0.0;
  let amplitude = 0.5;
  for (let octave: i32 = 0; octave < 6; octave++) {
    const bent = p + 0.4 * vec2(sin(p.y * 1.3), cos(p.x * 1.7));
    height += amplitude * sin(bent.x) * sin(bent.y);
    p = vec2(1.6 * p.x + 1.2 * p.y, 1.6 * p.y - 1.2 * p.x);
    amplitude *= 0.5;
  }
  return height;
}

@compute([16, 16])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x < n && id.y < n) {
    out[id.y * n + id.x] = waves(vec2(id.xy) * 0.02);
  }
}
