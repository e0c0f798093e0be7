"use typeshade";

// What the bindings of a renderer must cope with: glam's types, several buffers, groups and targets.

interface Camera {
  gain: f32;
  view: mat4;
  normals: mat3;
  eye: vec3;
  tints: array<vec3, 2>;
}

interface Trail {
  tint: vec4;
  count: u32;
  marks: array<u32>;
}

class Corner {
  @location(3) weight: f32;
  @builtin("vertex_index") index: u32;
  @location(0) position: vec4;
}

interface Surface {
  clip: builtin<"position">;
  tint: vec3;
}

interface Layers {
  primitive: vec4;
  id: u32;
}

declare const camera: uniform<Camera>;
declare const trail: storage<Trail>;
declare const moved: storage<array<vec3>, "read_write">;

export function move(by: mat4, lift: vec3, points: array<vec3>): vec3 {
  let sum = vec3(0);
  for (let i = 0; i < points.length; i++) {
    points[i] = (by * vec4(points[i], 1)).xyz + lift;
    sum += points[i];
  }
  return sum;
}

@compute([1])
export function mark(): void {
  moved[trail.count] = trail.tint.rgb * camera.gain;
}

@vertex
export function place(corner: Corner, @location(1) shift: vec2, @location(2) tint: u32): Surface {
  return { clip: camera.view * corner.position + vec4(shift, 0, 0), tint: camera.tints[tint] * corner.weight };
}

@fragment
export function paint(surface: Surface): Layers {
  return { primitive: vec4(surface.tint * camera.gain, 1), id: 7 };
}

@fragment
export function flat(): vec4 {
  return vec4(1);
}
