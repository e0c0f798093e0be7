#version 300 es
precision highp float;
precision highp int;

struct Rod {
  float length_;
  float tilt;
};

struct Joint {
  float gain;
  Rod rod;
};

struct Limb {
  Joint[2] joints;
};

struct Rig {
  float scale;
  Limb limb;
  vec3 tint;
};

layout(std140) uniform _block_rig { float scale; Limb limb; vec3 tint; } rig;
#ifndef _override_pick
#define _override_pick 5
#endif
int pick = _override_pick;

uniform float _target_height;
layout(location = 0) out vec4 _target0;

float average_(Rig whole) {
  return (whole.limb.joints[0].rod.length_ + whole.limb.joints[1].rod.length_) * 0.5;
}

vec4 fs(vec4 at) {
  float level = at.x < 128.0 ? average_(Rig(rig.scale, rig.limb, rig.tint)) : rig.limb.joints[1].rod.tilt;
  if (pick < 2) {
    level = rig.limb.joints[pick].gain;
  }
  return vec4(at.y < 128.0 ? vec3(level, rig.scale, 0.0) : rig.tint, 1.0);
}

void main() {
  vec4 _position = gl_FragCoord;
  if (_target_height > 0.0) _position.y = _target_height - _position.y;
  _target0 = fs(_position);
}
