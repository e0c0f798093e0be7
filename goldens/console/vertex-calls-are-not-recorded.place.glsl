#version 300 es
precision highp float;
precision highp int;

vec2 corner(uint index) {
  vec2 p = vec2(float(index & 1u), float(index >> 1u));
  return p;
}

vec4 place(uint index) {
  vec2 p = corner(index);
  return vec4(p.x, p.y, 0.0, 1.0);
}

void main() {
  gl_Position = place(uint(gl_VertexID));
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
