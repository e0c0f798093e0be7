const FAR: f32 = 8.0;

override frame: f32 = 256.0;

fn field_gradient(p: vec3f) -> vec3f {
  let t = p.xy;
  let t_1 = _length_vec2(t);
  let t_2 = t_1 - 0.75;
  let t_3 = p.z;
  let t_4 = vec2f(t_2, t_3);
  let t_5 = _length_vec2(t_4);
  let t_6 = t_5 - 0.14;
  var gap = t_6;
  var each_gap: array<f32, 5>;
  for (var _back = 0; _back < 5; _back++) {
    let bead = _back;
    let trip = u32(bead);
    each_gap[trip] = gap;
    let angle = 6.2831855 * f32(bead) / 5.0 + 0.3;
    let b = _distance_vec3(p, vec3f(0.75 * _cos(angle), 0.75 * _sin(angle), 0.2 * _sin(2.0 * angle))) - 0.26;
    let width = 0.18;
    let share = saturate(0.5 + 0.5 * (b - gap) / width);
    gap = _mix(b, gap, share) - width * share * (1.0 - share);
  }
  var d_p: vec3f;
  var d_gap = 1.0;
  for (var _back = 0; _back < 5; _back++) {
    let bead = 4 - _back;
    let trip = u32(bead);
    let gap_1 = each_gap[trip];
    let angle = 6.2831855 * f32(bead) / 5.0 + 0.3;
    let t_7 = vec3f(0.75 * _cos(angle), 0.75 * _sin(angle), 0.2 * _sin(2.0 * angle));
    let t_8 = _distance_vec3(p, t_7);
    let t_9 = t_8 - 0.26;
    let b = t_9;
    let width = 0.18;
    let t_10 = b - gap_1;
    let t_11 = 0.5 * t_10;
    let t_12 = t_11 / width;
    let t_13 = 0.5 + t_12;
    let t_14 = saturate(t_13);
    let share = t_14;
    let t_15 = width * share;
    let t_16 = 1.0 - share;
    let d = d_gap;
    d_gap = 0.0;
    let d_1 = -d;
    let d_2 = d_1 * t_16;
    let d_3 = d_1 * t_15;
    let d_4 = select(d_3, 0.0, d_1 == 0.0);
    let d_share = -d_4;
    let d_5 = select(d_2, 0.0, d_1 == 0.0);
    let d_share_1 = d_share + d_5 * width;
    let d_6 = d * (1.0 - share);
    let d_7 = d * share;
    let d_8 = d * (gap_1 - b);
    let d_share_2 = d_share_1 + select(d_8, 0.0, d == 0.0);
    d_gap += select(d_7, 0.0, d == 0.0);
    let d_b = select(d_6, 0.0, d == 0.0);
    let raised = max(t_13, 0.0);
    let d_9 = select(0.0, select(d_share_2, d_share_2 * 0.5, 1.0 == t_14), raised == t_14);
    let d_10 = select(0.0, select(d_9, d_9 * 0.5, 0.0 == raised), t_13 == raised);
    let d_11 = d_10 / width;
    let d_12 = select(d_11, 0.0, d_10 == 0.0);
    let d_13 = d_12 * 0.5;
    d_gap += -d_13;
    let d_b_1 = d_b + d_13;
    let is_unused = d_b_1 == 0.0;
    let d_14 = d_b_1 * ((p - t_7) / select(t_8, 1.0, t_8 == 0.0));
    d_p += select(d_14, vec3f(0.0), vec3<bool>(is_unused));
  }
  let is_unused = d_gap == 0.0;
  let d = d_gap * (t_4 / select(t_5, 1.0, t_5 == 0.0));
  let d_15 = select(d, vec2f(0.0), vec2<bool>(is_unused));
  d_p.z += d_15.y;
  let d_16 = d_15.x;
  let is_unused_1 = d_16 == 0.0;
  let d_17 = d_16 * (t / select(t_1, 1.0, t_1 == 0.0));
  let d_18 = select(d_17, vec2f(0.0), vec2<bool>(is_unused_1));
  d_p.x += d_18.x;
  d_p.y += d_18.y;
  return d_p;
}

fn normal(p: vec3f) -> vec3f {
  return field_gradient(p);
}

fn blend(a: f32, b: f32, width: f32) -> f32 {
  let share = saturate(0.5 + 0.5 * (b - a) / width);
  return _mix(b, a, share) - width * share * (1.0 - share);
}

fn field(p: vec3f) -> f32 {
  var gap = _length_vec2(vec2f(_length_vec2(p.xy) - 0.75, p.z)) - 0.14;
  for (var bead = 0; bead < 5; bead++) {
    let angle = 6.2831855 * f32(bead) / 5.0 + 0.3;
    gap = blend(gap, _distance_vec3(p, vec3f(0.75 * _cos(angle), 0.75 * _sin(angle), 0.2 * _sin(2.0 * angle))) - 0.26, 0.18);
  }
  return gap;
}

@fragment
fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
  let eye = vec3f(0.0, -1.5, 2.6);
  let screen = 2.0 * at.xy / frame - 1.0;
  let ahead = _normalize_vec3(-eye);
  let ray = _normalize_vec3(2.3 * ahead + vec3f(screen.x, 0.0, 0.0) + screen.y * cross(ahead, vec3f(1.0, 0.0, 0.0)));
  var t = 0.0;
  for (var step_ = 0; step_ < 80 && t < FAR; step_++) {
    let gap = field(eye + t * ray);
    if gap < 0.001 {
      return vec4f(0.5 + 0.5 * _normalize_vec3(field_gradient(eye + t * ray)), 1.0);
    }
    t += gap;
  }
  return vec4f(0.06, 0.08, 0.11, 1.0);
}

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _unit_vec3(v: vec3f) -> f32 {
  let largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec3(v: vec3f) -> f32 {
  let unit = _unit_vec3(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}

fn _distance_vec3(a: vec3f, b: vec3f) -> f32 {
  return _length_vec3(a - b);
}

fn _turns(x: f32, doublings: u32) -> u32 {
  let digits = array<u32, 8>(0u, 0x28be60dbu, 0x9391054au, 0x7f09d5f4u, 0x7d4d3770u, 0x36d8a566u, 0x4f10e410u, 0x7f9458eau);
  let mantissa = (bitcast<u32>(x) & 8388607u) | 8388608u;
  let first = ((bitcast<u32>(x) >> 23u) & 255u) + doublings - 118u;
  let word = first >> 5u;
  let high = (digits[word] << (first & 31u)) | ((digits[word + 1u] >> 1u) >> (~first & 31u));
  let low = (digits[word + 1u] << (first & 31u)) | ((digits[word + 2u] >> 1u) >> (~first & 31u));
  let turns = mantissa * high + u32(f32(mantissa) * f32(low) * 2.3283064e-10);
  return select(turns, 0u - turns, x < 0.0);
}

fn _half_turn(x: f32) -> vec2f {
  let count = round(x * 0.31830987);
  var rest = min(x - count * 3.140625, 65536.0) - count * 0.0009676536;
  var parity = bitcast<u32>(count + 12582912.0);
  if abs(x) > 65536.0 {
    let turns = _turns(x, 0u);
    rest = f32(i32(turns << 1u)) * 7.3145906e-10;
    parity = (turns + 0x40000000u) >> 31u;
  }
  return vec2f(rest, bitcast<f32>((parity << 31u) | 0x3f800000u));
}

fn _cos(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return cos(reduced.x) * reduced.y;
}

fn _sin(x: f32) -> f32 {
  let reduced = _half_turn(x);
  return sin(reduced.x) * reduced.y;
}

fn _mix(a: f32, b: f32, t: f32) -> f32 {
  return a * (1.0 - t) + b * t;
}

fn _normalize_vec3(v: vec3f) -> vec3f {
  return normalize(v * bitcast<f32>(0x7f000000u - bitcast<u32>(_unit_vec3(v))));
}
