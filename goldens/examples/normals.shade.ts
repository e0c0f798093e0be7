"use typeshade";

// The normal of a distance field is its gradient: one call, and no step size to tune.
//
//   typeshade render goldens/examples/normals.shade.ts --size 256x256 -o normals.png

// The side of the square picture, in pixels.
const frame: override<f32> = 256.0;
const FAR = 8.0;

function blend(a: f32, b: f32, width: f32): f32 {
  const share = saturate(0.5 + (0.5 * (b - a)) / width);
  return mix(b, a, share) - width * share * (1 - share);
}

// A ring that five beads melt into.
function field(p: vec3): f32 {
  let gap = length(vec2(length(p.xy) - 0.75, p.z)) - 0.14;
  for (let bead = 0; bead < 5; bead++) {
    const angle = (TAU * bead) / 5 + 0.3;
    gap = blend(gap, distance(p, vec3(0.75 * cos(angle), 0.75 * sin(angle), 0.2 * sin(2 * angle))) - 0.26, 0.18);
  }
  return gap;
}

export const normal = grad(field);

@fragment
export function paint(@builtin("position") at: vec4): vec4 {
  const eye = vec3(0, -1.5, 2.6);
  const screen = (2 * at.xy) / frame - 1;
  const ahead = normalize(-eye);
  const ray = normalize(2.3 * ahead + vec3(screen.x, 0, 0) + screen.y * cross(ahead, vec3(1, 0, 0)));
  let t = 0.0;
  for (let step = 0; step < 80 && t < FAR; step++) {
    const gap = field(eye + t * ray);
    if (gap < 0.001) return vec4(0.5 + 0.5 * normalize(normal(eye + t * ray)), 1);
    t += gap;
  }
  return vec4(0.06, 0.08, 0.11, 1);
}
