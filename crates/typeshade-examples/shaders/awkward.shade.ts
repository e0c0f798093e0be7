"use typeshade";

// Names, types and text that generated Rust could trip over: "quotes", \ and `ticks` {0}.

interface Option {
  type: vec3;
  self: u32;
  größe: f64;
  fooBar: array<vec3, 2>;
  foo_bar: mat3;
  $: array<f32, 2>;
}

interface Flags {
  on: bool;
}

interface Queue {
  count: atomic<u32>;
  items: array<vec2>;
}

declare const option: uniform<Option>;
declare const queue: storage<Queue, "read_write">;
declare const picture: texture_2d<f32>;
declare const canvas: texture_storage_2d<"rgba16float", "write">;
declare const blend: sampler;
const gain: override<f32> = 2.0;

export function match(runtime: bool, call: vec3, flags: Flags, program: Option): Option {
  let copy = program;
  copy.type = runtime && flags.on ? call : -call;
  return copy;
}

export function pick(table: array<i32, 2>, at: u32): bool {
  console.log("picking", at);
  return table[at] > 0;
}

export function program(): void {}

export function odds(xs: array<u32>, kept: array<u32>): f32 {
  for (const x of xs) {
    if (x % 2 === 1) kept.push(x);
  }
  return gain * option.$[1];
}

@compute([2])
export function enqueue(@builtin("global_invocation_id") id: vec3u) {
  atomicAdd(queue.count, 1);
  queue.items[id.x] = vec2(f32(id.x), gain);
}

@fragment
export function shade(@builtin("position") at: vec4): vec4 {
  textureStore(canvas, vec2i(at.xy), at);
  return textureSample(picture, blend, at.xy);
}

interface Tint { gain: f16; colour: vec3h; codes: array<i8, 3> }

export function tinted(tint: Tint, by: f16): Tint {
  return { gain: tint.gain * by, colour: tint.colour * by, codes: tint.codes };
}

export function levels(samples: Int16Array, pixels: Uint8ClampedArray): Float16Array {
  const halves = new Float16Array(samples.length);
  for (let i: u32 = 0; i < samples.length; i++) {
    pixels[i] += samples[i];
    halves[i] = samples[i];
  }
  return halves;
}
