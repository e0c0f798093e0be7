struct Push {
  along: vec3f,
  amount: f32,
}

struct Ion {
  place: vec3f,
  charge: f32,
  drift: vec3f,
  tag: u32,
}

@group(0) @binding(0) var<uniform> push: Push;
@group(0) @binding(1) var<storage, read_write> ions: array<Ion>;

@compute @workgroup_size(2)
fn nudge(@builtin(global_invocation_id) id: vec3u) {
  ions[id.x].place = ions[id.x].place + push.along * push.amount;
  ions[id.x].drift = push.along * ions[id.x].charge;
}
