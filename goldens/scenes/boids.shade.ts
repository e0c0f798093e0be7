"use typeshade";

// A dart for each boid, which an instance reads from the buffer that a simulation would write.

interface Boid {
  position: vec2;
  velocity: vec2;
}

interface Dart {
  clip: builtin<"position">;
  colour: vec3;
}

declare const boids: storage<array<Boid>>;

const OUTLINE = [vec2(0.07, 0), vec2(-0.035, 0.028), vec2(-0.035, -0.028)];

@vertex
export function place(@builtin("vertex_index") corner: u32, @builtin("instance_index") number: u32): Dart {
  const boid = boids[number];
  const ahead = normalize(boid.velocity);
  const offset = ahead * OUTLINE[corner].x + vec2(-ahead.y, ahead.x) * OUTLINE[corner].y;
  const tint = vec3(0.6 + 0.4 * ahead.x, 0.6 + 0.4 * ahead.y, 0.7 - 0.3 * ahead.x);
  return { clip: vec4(boid.position + offset, 0, 1), colour: corner == 0 ? vec3(1) : tint * 0.8 };
}

@fragment
export function paint(dart: Dart): vec4 {
  return vec4(dart.colour, 1);
}
