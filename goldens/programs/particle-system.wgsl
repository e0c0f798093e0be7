struct Blast {
  center: vec3f,
  strength: f32,
}

struct Fuse {
  remaining: f32,
}

struct Particle {
  position: vec3f,
  mass: f32,
  velocity: vec3f,
  bounces: u32,
  fuse: Fuse,
}

struct World {
  gravity: vec3f,
  drag: f32,
  wind: vec3f,
  restitution: f32,
}

@group(0) @binding(0) var<uniform> blast: Blast;
@group(0) @binding(1) var<storage, read_write> swarm: array<Particle>;

fn World_accelerationOf(self_: World, velocity: vec3f, mass: f32) -> vec3f {
  return self_.gravity + (self_.wind - velocity) * (self_.drag / mass);
}

fn Fuse_get_burning(self_: Fuse) -> bool {
  return self_.remaining > 0.0;
}

fn Particle_get_kineticEnergy(self_: Particle) -> f32 {
  return 0.5 * self_.mass * dot(self_.velocity, self_.velocity);
}

fn Particle_bounce(self_: ptr<function, Particle>, restitution: f32) {
  (*self_).position.y = -(*self_).position.y * restitution;
  (*self_).velocity.y = -(*self_).velocity.y * restitution;
  (*self_).bounces++;
}

fn Fuse_burn_fuse(owner: ptr<function, Particle>, dt: f32) {
  (*owner).fuse.remaining = max((*owner).fuse.remaining - dt, 0.0);
}

fn Particle_advance(self_: ptr<function, Particle>, world: World, dt: f32) {
  (*self_).velocity += World_accelerationOf(world, (*self_).velocity, (*self_).mass) * dt;
  (*self_).position += (*self_).velocity * dt;
  if (*self_).position.y < 0.0 {
    Particle_bounce(self_, world.restitution);
  }
  Fuse_burn_fuse(self_, dt);
}

fn Particle_relight(self_: ptr<function, Particle>, origin: vec3f, velocity: vec3f, lifetime: f32) {
  (*self_).position = origin;
  (*self_).velocity = velocity;
  (*self_).bounces = 0u;
  (*self_).fuse.remaining = lifetime;
}

fn Particle_kick_swarm(index: u32, impulse: vec3f) {
  swarm[index].velocity += impulse / swarm[index].mass;
}

fn Fuse_burn_fuse_1(index: u32, dt: f32) {
  swarm[index].fuse.remaining = max(swarm[index].fuse.remaining - dt, 0.0);
}

@compute @workgroup_size(8)
fn explode(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&swarm) {
    return;
  }
  let away = swarm[id.x].position - blast.center;
  Particle_kick_swarm(id.x, away * (blast.strength / (1.0 + dot(away, away))));
  Fuse_burn_fuse_1(id.x, 0.25);
}
