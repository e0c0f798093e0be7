"use typeshade";

interface Look {
  turn: f32;
  colours: array<vec3, 3>;
}

interface Corner {
  position: builtin<"position">;
  colour: vec3;
}

declare const look: uniform<Look>;

@vertex
export function place(@builtin("vertex_index") index: u32): Corner {
  const angle = look.turn + (TAU * f32(index)) / 3.0;
  return { position: vec4(0.9 * sin(angle), 0.9 * cos(angle), 0.0, 1.0), colour: look.colours[index] };
}

@fragment
export function paint(corner: Corner): vec4 {
  return vec4(corner.colour, 1.0);
}
