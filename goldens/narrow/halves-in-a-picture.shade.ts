"use typeshade";

interface Look {
  gain: f16;
  tint: vec3h;
  levels: array<u8, 2>;
  lift: f32;
}

declare const look: uniform<Look>;

@fragment
export function fs(@builtin("position") position: vec4): vec4 {
  const shade = f16(position.x) * look.gain;
  const level = look.levels[u32(position.y) % 2];
  return vec4(vec3(look.tint * shade), f32(level) / 256 + look.lift);
}
