"use typeshade";

class Field {
  constructor(
    public gravity: vec3,
    public drag: f32,
  ) {}

  accelerationOf(velocity: vec3, mass: f32): vec3 {
    return this.gravity - velocity * (this.drag / mass);
  }
}

class Particle {
  position: vec3;
  weight: f32;
  velocity: vec3;
  age: f32;

  get mass(): f32 {
    return 0.5 + this.weight;
  }

  advance(field: Field, dt: f32): void {
    this.velocity += field.accelerationOf(this.velocity, this.mass) * dt;
    this.position += this.velocity * dt;
    if (this.position.y < 0.1) {
      this.bounce(0.8);
    }
    this.age += dt;
    if (this.age > 1.0) {
      this.relaunch();
    }
  }

  private relaunch(): void {
    this.age -= 1.0;
    this.position = vec3(0.0, this.weight, 0.0);
    this.velocity = vec3(this.weight, 1.0, 0.5);
  }

  private bounce(restitution: f32): void {
    this.position.y = 0.2 - this.position.y;
    this.velocity.y = abs(this.velocity.y) * restitution;
  }
}

declare const out: storage<array<Particle>, "read_write">;

@compute([64])
export function main(@builtin("global_invocation_id") id: vec3u) {
  if (id.x < out.length) {
    out[id.x].advance(new Field(vec3(0.0, -9.8, 0.0), 0.3), 0.01);
  }
}

export function kernel(out: array<Particle>): void {
  for (let i: u32 = 0; i < out.length; i++) {
    out[i].advance(new Field(vec3(0.0, -9.8, 0.0), 0.3), 0.01);
  }
}
