"use typeshade";

// Sparks that circle two moving wells. `advance` and `place` work on one buffer.

interface Spark {
  at: vec2;
  velocity: vec2;
}

interface Glow {
  clip: builtin<"position">;
  offset: vec2;
  colour: vec3;
}

/** What fits a unit circle into the window. */
declare const fit: uniform<vec2>;

const SLOW = vec3(0.9, 0.25, 0.05);
const FAST = vec3(1.0, 0.8, 0.3);
const RADIUS = 0.012;

function pull(from: vec2, well: vec2): vec2 {
  const way = well - from;
  return (0.12 * way) / pow(dot(way, way) + 0.02, 1.5);
}

export function advance(sparks: array<Spark>, time: f32, dt: f32): void {
  const well = 0.2 * vec2(cos(time), sin(time));
  for (let i = 0; i < sparks.length; i++) {
    sparks[i].velocity += (pull(sparks[i].at, well) + pull(sparks[i].at, -well)) * dt;
    sparks[i].at += sparks[i].velocity * dt;
  }
}

@vertex
export function place(spark: Spark, @builtin("vertex_index") corner: u32): Glow {
  const offset = vec2(f32(corner & 1), f32(corner >> 1)) * 2 - 1;
  const colour = mix(SLOW, FAST, saturate(length(spark.velocity) - 0.4));
  return { clip: vec4((spark.at + RADIUS * offset) * fit, 0, 1), offset, colour };
}

@fragment
export function paint(glow: Glow): vec4 {
  return vec4(glow.colour, 0.5 * saturate(1 - length(glow.offset)));
}
