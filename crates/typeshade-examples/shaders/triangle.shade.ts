"use typeshade";

interface Look {
  turn: f32;
  scale: vec2;
}

interface Vertex {
  angle: f32;
  colour: vec3;
}

interface Corner {
  position: builtin<"position">;
  colour: vec3;
}

declare const look: uniform<Look>;

@vertex
export function place(vertex: Vertex): Corner {
  const angle = look.turn + vertex.angle;
  return { position: vec4(look.scale * vec2(sin(angle), cos(angle)), 0.0, 1.0), colour: vertex.colour };
}

@fragment
export function paint(corner: Corner): vec4 {
  return vec4(corner.colour, 1.0);
}
