fn lanes(v: vec3f, k: f32) -> vec4f {
  let w = vec4f(v.zy, k, v.x);
  return w * 2.0 + w.wzyx - vec4f(k);
}

fn writeLanes(v: vec4f, i: i32) -> vec4f {
  var w = v;
  w.x = v.w;
  w[i] += 0.5;
  let _lanes = v.xx;
  w.z = _lanes.x;
  w.y = _lanes.y;
  return w;
}

fn lesser(a: vec3f, b: vec3f) -> vec4f {
  let below = a < b;
  return vec4f(select(b, a, below), select(0.0, 1.0, any(below) && !all(below)));
}

fn geometry(a: vec3f, b: vec3f) -> vec4f {
  return vec4f(cross(a, b), dot(a, b));
}

fn bothSides(a: vec2f, b: vec2f, v: vec2f) -> vec4f {
  let m = mat2x2f(a, b);
  return vec4f(m * v, v * m);
}

fn product(a: vec2f, b: vec2f) -> mat2x2f {
  return mat2x2f(a, b) * mat2x2f(vec2f(1.0, 0.0), vec2f(2.0, 1.0));
}
