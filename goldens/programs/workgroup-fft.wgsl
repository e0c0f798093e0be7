struct Plan {
  direction: f32,
  scale: f32,
}

const POINTS: u32 = 64u;
const LANES: u32 = 32u;
const INDEX_BITS: u32 = 6u;

var<workgroup> frame: array<vec2f, 64>;

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage, read> signal: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> spectrum: array<vec2f>;
@group(0) @binding(3) var<storage, read> samples: array<f32>;
@group(0) @binding(4) var<storage, read_write> magnitudes: array<f32>;

fn complexTimes(a: vec2f, b: vec2f) -> vec2f {
  return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn bitReversed(index: u32) -> u32 {
  return reverseBits(index) >> 26u;
}

fn hann(index: u32) -> f32 {
  let phase = 6.2831855 * (f32(index) / 64.0 - 0.5);
  return 0.5 + 0.5 * _cos(phase);
}

fn butterflies(lane: u32, direction: f32) {
  for (var span = 1u; span < POINTS; span *= 2u) {
    let offset = lane % span;
    let top = lane / span * span * 2u + offset;
    let angle = direction * 3.1415927 * f32(offset) / f32(span);
    let even = frame[top];
    let odd = complexTimes(frame[top + span], vec2f(_cos(angle), _sin(angle)));
    frame[top] = even + odd;
    frame[top + span] = even - odd;
    workgroupBarrier();
  }
}

fn transform_pointAt(base: u32, index: u32) -> vec2f {
  return signal[base + index];
}

fn loadFrame_transform_pointAt(base: u32, lane: u32) {
  frame[bitReversed(lane)] = transform_pointAt(base, lane);
  frame[bitReversed(lane + LANES)] = transform_pointAt(base, lane + LANES);
  workgroupBarrier();
}

@compute @workgroup_size(32)
fn transform(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let base = group.x * POINTS;
  loadFrame_transform_pointAt(base, lane);
  butterflies(lane, plan.direction);
  spectrum[base + lane] = frame[lane] * plan.scale;
  spectrum[base + lane + LANES] = frame[lane + LANES] * plan.scale;
}

fn spectrogram_pointAt(base: u32, index: u32) -> vec2f {
  return vec2f(samples[base + index] * hann(index), 0.0);
}

fn loadFrame_spectrogram_pointAt(base: u32, lane: u32) {
  frame[bitReversed(lane)] = spectrogram_pointAt(base, lane);
  frame[bitReversed(lane + LANES)] = spectrogram_pointAt(base, lane + LANES);
  workgroupBarrier();
}

@compute @workgroup_size(32)
fn spectrogram(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
  let base = group.x * LANES;
  loadFrame_spectrogram_pointAt(base, lane);
  butterflies(lane, -1.0);
  magnitudes[base + lane] = _length_vec2(frame[lane]) / 16.0;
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

fn _unit_vec2(v: vec2f) -> f32 {
  let largest = max(abs(v.x), abs(v.y));
  return bitcast<f32>((bitcast<u32>(largest) & 0x7e000000u) | 8388608u);
}

fn _length_vec2(v: vec2f) -> f32 {
  let unit = _unit_vec2(v);
  return length(v * bitcast<f32>(0x7f000000u - bitcast<u32>(unit))) * unit;
}
