struct frexp_result_vec3 {
  fract: vec3f,
  exp: vec3i,
}

struct modf_result_vec3 {
  fract: vec3f,
  whole: vec3f,
}

const LEFT = vec2i(-3, 0);

@group(0) @binding(0) var photo: texture_2d<f32>;
@group(0) @binding(1) var soft: sampler;

@fragment
fn stripes(@builtin(position) position: vec4f) -> @location(0) vec4f {
  let uv = position.xy / 64.0;
  let turn = _divide_mat3_f32(mat3x3f(vec3f(2.0, uv.x, 0.0), vec3f(uv.y, 1.0, 0.25), vec3f(0.5, 0.0, 3.0)), 1.0 + uv.x);
  let parts = _frexp_vec3(vec3f(uv * 9.0, -position.x));
  let colours = array<vec3f, 8>(textureSample(photo, soft, uv, vec2i(-3, 0)).xyz, textureSampleBias(photo, soft, uv, -1.0, vec2i(2, 1)).xyz, textureSampleLevel(photo, soft, uv, 0.0, vec2i(1, -2)).xyz, textureSampleGrad(photo, soft, uv, vec2f(0.0), vec2f(0.0), vec2i(-8, 7)).xyz, abs(_inverse_mat3(turn) * vec3f(0.2, 0.3, 0.4)), _outer_product_vec3_vec2(vec3f(uv, 0.5), uv) * vec2f(0.5), abs(parts.fract) * 0.5 + vec3f(parts.exp) / 16.0, _modf_vec3(vec3f(uv * 3.0, 0.5)).fract);
  return vec4f(colours[u32(position.y / 4.0) % 8u], 1.0);
}

fn _divide_mat3_f32(m: mat3x3f, divisor: f32) -> mat3x3f {
  return mat3x3f(m[0] / divisor, m[1] / divisor, m[2] / divisor);
}

fn _fraction(x: f32) -> f32 {
  let bits = bitcast<u32>(x);
  return select(bitcast<f32>((bits & 0x807fffffu) | 0x3f000000u), x, ((bits >> 23u) & 255u) == 0u);
}

fn _exponent(x: f32) -> i32 {
  let biased = (bitcast<u32>(x) >> 23u) & 255u;
  return select(i32(biased) - 126, 0, biased == 0u);
}

fn _frexp_vec3(x: vec3f) -> frexp_result_vec3 {
  return frexp_result_vec3(vec3f(_fraction(x.x), _fraction(x.y), _fraction(x.z)), vec3i(_exponent(x.x), _exponent(x.y), _exponent(x.z)));
}

fn _inverse_mat3(m: mat3x3f) -> mat3x3f {
  let cofactor = m[1].y * m[2].z - m[1].z * m[2].y;
  let cofactor_1 = -(m[0].y * m[2].z - m[0].z * m[2].y);
  let cofactor_2 = m[0].y * m[1].z - m[0].z * m[1].y;
  let cofactor_3 = -(m[1].x * m[2].z - m[1].z * m[2].x);
  let cofactor_4 = m[0].x * m[2].z - m[0].z * m[2].x;
  let cofactor_5 = -(m[0].x * m[1].z - m[0].z * m[1].x);
  let cofactor_6 = m[1].x * m[2].y - m[1].y * m[2].x;
  let cofactor_7 = -(m[0].x * m[2].y - m[0].y * m[2].x);
  let cofactor_8 = m[0].x * m[1].y - m[0].y * m[1].x;
  let divisor = m[0].x * cofactor + m[0].y * cofactor_3 + m[0].z * cofactor_6;
  return mat3x3f(vec3f(cofactor / divisor, cofactor_1 / divisor, cofactor_2 / divisor), vec3f(cofactor_3 / divisor, cofactor_4 / divisor, cofactor_5 / divisor), vec3f(cofactor_6 / divisor, cofactor_7 / divisor, cofactor_8 / divisor));
}

fn _outer_product_vec3_vec2(column: vec3f, row: vec2f) -> mat2x3f {
  return mat2x3f(vec3f(column.x * row.x, column.y * row.x, column.z * row.x), vec3f(column.x * row.y, column.y * row.y, column.z * row.y));
}

fn _modf_vec3(x: vec3f) -> modf_result_vec3 {
  let whole = trunc(x.x);
  let whole_1 = trunc(x.y);
  let whole_2 = trunc(x.z);
  return modf_result_vec3(vec3f(x.x - whole, x.y - whole_1, x.z - whole_2), vec3f(whole, whole_1, whole_2));
}
