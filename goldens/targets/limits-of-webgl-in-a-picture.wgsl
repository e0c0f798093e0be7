struct Rod {
  length: f32,
  tilt: f32,
}

struct Joint_1 {
  gain: f32,
  @align(16) rod: Rod,
}

struct Limb_1 {
  @align(16) joints: array<Joint_1, 2>,
}

struct Rig_1 {
  scale: f32,
  @align(16) limb: Limb_1,
  tint: vec3f,
}

struct Joint {
  gain: f32,
  rod: Rod,
}

struct Limb {
  joints: array<Joint, 2>,
}

struct Rig {
  scale: f32,
  limb: Limb,
  tint: vec3f,
}

override pick: i32 = 5;

@group(0) @binding(0) var<uniform> rig: Rig_1;

fn unpad_Joint(padded: Joint_1) -> Joint {
  return Joint(padded.gain, padded.rod);
}

fn unpad_array_Joint_2(padded: array<Joint_1, 2>) -> array<Joint, 2> {
  var plain: array<Joint, 2>;
  for (var i = 0; i < 2; i++) {
    plain[i] = unpad_Joint(padded[i]);
  }
  return plain;
}

fn unpad_Limb(padded: Limb_1) -> Limb {
  return Limb(unpad_array_Joint_2(padded.joints));
}

fn unpad_Rig(padded: Rig_1) -> Rig {
  return Rig(padded.scale, unpad_Limb(padded.limb), padded.tint);
}

fn average(whole: Rig) -> f32 {
  return (whole.limb.joints[0].rod.length + whole.limb.joints[1].rod.length) * 0.5;
}

@fragment
fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
  var level = select(rig.limb.joints[1].rod.tilt, average(unpad_Rig(rig)), at.x < 128.0);
  if pick < 2 {
    level = rig.limb.joints[_at_run_time_i32(pick)].gain;
  }
  return vec4f(select(rig.tint, vec3f(level, rig.scale, 0.0), at.y < 128.0), 1.0);
}

fn _at_run_time_i32(value: i32) -> i32 {
  return value;
}
