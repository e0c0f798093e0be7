"use typeshade";

// A uniform four structs deep, names that glslang refuses, and an override out of range.

interface Rod { length: f32; tilt: f32 }
interface Joint { gain: f32; rod: Rod }
interface Limb { joints: array<Joint, 2> }
interface Rig { scale: f32; limb: Limb; tint: vec3 }

declare const rig: uniform<Rig>;
const pick: override<i32> = 5;

function average(whole: Rig): f32 {
  return (whole.limb.joints[0].rod.length + whole.limb.joints[1].rod.length) * 0.5;
}

@fragment
export function fs(@builtin("position") at: vec4): vec4 {
  let level = at.x < 128 ? average(rig) : rig.limb.joints[1].rod.tilt;
  if (pick < 2) level = rig.limb.joints[pick].gain;
  return vec4(at.y < 128 ? vec3(level, rig.scale, 0) : rig.tint, 1);
}
