"use typeshade";

// A body is its position and its mass.
declare const x: storage<array<vec4>>;
declare const out: storage<array<vec4>, "read_write">;

function pull(at: vec3, other: vec4): vec3 {
  const apart = other.xyz - at;
  const closeness = inverseSqrt(dot(apart, apart) + 0.01);
  return apart * (other.w * closeness * closeness * closeness);
}

@compute([64])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x >= x.length) {
    return;
  }
  const at = x[id.x].xyz;
  let force = vec3(0.0);
  for (let j: u32 = 0; j < x.length; j++) {
    force += pull(at, x[j]);
  }
  out[id.x] = vec4(force, 0.0);
}

export function kernel(x: array<vec4>, out: array<vec4>): void {
  for (let i: u32 = 0; i < x.length; i++) {
    const at = x[i].xyz;
    let force = vec3(0.0);
    for (let j: u32 = 0; j < x.length; j++) {
      force += pull(at, x[j]);
    }
    out[i] = vec4(force, 0.0);
  }
}
