"use typeshade";

// Four paths to a pixel, among matte and polished spheres under a sky.

const FAR = 1000.0;

declare const n: uniform<u32>;
// Eight numbers between 0 and 1 describe a sphere.
declare const spheres: storage<array<Sphere>>;
declare const out: storage<array<vec4>, "read_write">;

class Random {
  constructor(public state: u32) {}

  next(): f32 {
    this.state = this.state * 1664525 + 1013904223;
    const mixed: u32 = (this.state ^ (this.state >> 15)) * 0x2c1b3c6d;
    return f32(mixed >> 8) / 16777216.0;
  }

  direction(): vec3 {
    const height = this.next() * 2.0 - 1.0;
    const angle = this.next() * TAU;
    return vec3(vec2(cos(angle), sin(angle)) * sqrt(1.0 - height * height), height);
  }
}

class Ray {
  constructor(
    public origin: vec3,
    public direction: vec3,
  ) {}

  at(t: f32): vec3 {
    return this.origin + this.direction * t;
  }
}

class Sphere {
  place: vec3;
  size: f32;
  colour: vec3;
  polish: f32;

  get centre(): vec3 {
    return this.place * 4.0 - vec3(2.0, 2.0, 7.0);
  }

  distanceAlong(ray: Ray): f32 {
    const toCentre = this.centre - ray.origin;
    const along = dot(toCentre, ray.direction);
    const gap = along * along - dot(toCentre, toCentre) + (0.2 + 0.6 * this.size);
    if (gap < 0.0) {
      return FAR;
    }
    const t = along - sqrt(gap);
    return t > 0.01 ? t : FAR;
  }
}

function radiance(first: Ray, @inout random: Random): vec3 {
  let ray = first;
  let carried = vec3(1.0);
  for (let bounce: u32 = 0; bounce < 4; bounce++) {
    let nearest = FAR;
    let hit: u32 = 0;
    for (let i: u32 = 0; i < spheres.length; i++) {
      const t = spheres[i].distanceAlong(ray);
      if (t < nearest) {
        nearest = t;
        hit = i;
      }
    }
    if (nearest === FAR) {
      return carried * mix(vec3(1.0), vec3(0.4, 0.6, 1.0), 0.5 * ray.direction.y + 0.5);
    }
    const sphere = spheres[hit];
    const point = ray.at(nearest);
    const normal = normalize(point - sphere.centre);
    carried *= sphere.colour;
    if (sphere.polish > 0.7) {
      ray = new Ray(point, reflect(ray.direction, normal));
    } else {
      ray = new Ray(point, normalize(normal + 0.95 * random.direction()));
    }
  }
  return vec3(0.0);
}

@compute([8, 8])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x >= n || id.y >= n) {
    return;
  }
  let random = new Random((id.y * n + id.x) * 9781);
  let total = vec3(0.0);
  for (let path: u32 = 0; path < 4; path++) {
    const film = (vec2(id.xy) + vec2(random.next(), random.next())) / f32(n) - vec2(0.5);
    total += radiance(new Ray(vec3(0.0), normalize(vec3(film, -1.0))), random);
  }
  out[id.y * n + id.x] = vec4(total / 4.0, 1.0);
}
