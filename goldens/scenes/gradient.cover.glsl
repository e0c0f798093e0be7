#version 300 es
precision highp float;
precision highp int;

struct Corner {
  vec4 position;
  vec2 uv;
};

out vec2 _varying0; // uv

Corner cover(uint index) {
  vec2 uv = vec2(float((index << 1u) & 2u), float(index & 2u));
  return Corner(vec4(uv * 2.0 - 1.0, 0.0, 1.0), uv);
}

void main() {
  Corner _result = cover(uint(gl_VertexID));
  gl_Position = _result.position;
  _varying0 = _result.uv;
  gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;
}
