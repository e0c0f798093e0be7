"use typeshade";

// A ray marcher: a gold ring and a blue bead over a tiled floor, at sunset.
//
//   typeshade render goldens/examples/ring-at-sunset.shade.ts --size 256x256 -o ring.png

// The side of the square picture, in pixels.
const frame: override<f32> = 256.0;
const FAR = 40.0;
const SUN = vec3(-0.8, 0.36, 0.48);

class Ray {
  constructor(
    public origin: vec3,
    public direction: vec3,
  ) {}

  at(t: f32): vec3 {
    return this.origin + this.direction * t;
  }

  // How far the ray goes before `field`, a distance to the nearest surface, reaches zero.
  march(field: (p: vec3) => f32): f32 {
    let t = 0.02;
    for (let i = 0; i < 96 && t < FAR; i++) {
      const gap = field(this.at(t));
      if (gap < 0.0005 * t) break;
      t += gap;
    }
    return t;
  }
}

function ring(p: vec3): f32 {
  const q = p - vec3(0.0, 1.05, 0.0);
  const tilted = vec3(0.8 * q.x + 0.6 * q.z, q.y, 0.8 * q.z - 0.6 * q.x);
  return length(vec2(length(tilted.xy) - 0.85, tilted.z)) - 0.2;
}

function bead(p: vec3): f32 {
  return distance(p, vec3(0.0, 1.05, 0.0)) - 0.42;
}

function scene(p: vec3): f32 {
  return min(min(ring(p), bead(p)), p.y);
}

function normalAt(p: vec3): vec3 {
  const e = vec2(0.002, 0.0);
  const slope = (along: vec3) => scene(p + along) - scene(p - along);
  return normalize(vec3(slope(e.xyy), slope(e.yxy), slope(e.yyx)));
}

function sunlight(p: vec3): f32 {
  let open = 1.0;
  let t = 0.05;
  for (let i = 0; i < 24; i++) {
    const gap = scene(p + SUN * t);
    open = min(open, (10.0 * gap) / t);
    t += clamp(gap, 0.05, 0.4);
  }
  return saturate(open);
}

function sky(direction: vec3): vec3 {
  const glow = max(dot(direction, SUN), 0.0);
  const dusk = mix(vec3(1.0, 0.36, 0.1), vec3(0.01, 0.03, 0.14), sqrt(saturate(direction.y * 2.4)));
  return dusk + vec3(1.0, 0.7, 0.4) * (0.3 * glow ** 8 + 4.0 * glow ** 256);
}

function trace(first: Ray): vec3 {
  let ray = first;
  let color = vec3(0.0);
  let filter = vec3(1.0);
  for (let bounce = 0; bounce < 3; bounce++) {
    const t = ray.march(scene);
    if (t >= FAR) break;
    const p = ray.at(t);
    const normal = normalAt(p);
    const tile = smoothstep(-0.02 * t, 0.02 * t, sin(2.2 * p.x) * sin(2.2 * p.z));
    let paint = vec3(mix(0.01, 0.3, tile));
    let mirror = vec3(0.06);
    if (ring(p) < min(bead(p), p.y)) {
      paint = vec3(0.55, 0.3, 0.03);
      mirror = vec3(1.0, 0.7, 0.26);
    } else if (bead(p) < p.y) {
      paint = vec3(0.01, 0.3, 1.0);
    }
    const light = vec3(2.4, 1.6, 1.0) * max(dot(normal, SUN), 0.0) * sunlight(p) + vec3(0.16, 0.18, 0.3);
    const haze = 1.0 - exp(-0.00008 * t ** 3);
    color += filter * mix(paint * light, sky(ray.direction), haze);
    filter *= mix(mirror, vec3(1.0), (1.0 - abs(dot(normal, ray.direction))) ** 5) * (1.0 - haze);
    ray = new Ray(p + normal * 0.01, reflect(ray.direction, normal));
  }
  return color + filter * sky(ray.direction);
}

@fragment
export function fs(@builtin("position") position: vec4): vec4 {
  const screen = (position.xy / frame - 0.5) * vec2(1.0, -1.0);
  const color = trace(new Ray(vec3(0.0, 1.35, 3.6), normalize(vec3(screen.x, screen.y - 0.13, -1.1))));
  return vec4(sqrt(color / (color * 0.4 + 0.8)), 1.0);
}
