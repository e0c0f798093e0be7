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
  return 0.5 + 0.5 * cos(phase);
}

fn butterflies(lane: u32, direction: f32) {
  for (var span = 1u; span < POINTS; span *= 2u) {
    let offset = lane % span;
    let top = lane / span * span * 2u + offset;
    let angle = direction * 3.1415927 * f32(offset) / f32(span);
    let even = frame[top];
    let odd = complexTimes(frame[top + span], vec2f(cos(angle), sin(angle)));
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
  magnitudes[base + lane] = length(frame[lane]) / 16.0;
}
