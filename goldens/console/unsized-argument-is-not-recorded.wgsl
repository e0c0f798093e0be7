struct _Console {
  cursor: atomic<u32>,
  dropped: atomic<u32>,
  words: array<u32>,
}

var<private> _console_inv: vec3u;

@group(0) @binding(0) var<storage, read> weights: array<f32>;
@group(0) @binding(1) var<storage, read_write> picked: array<f32>;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var<storage, read_write> _console: _Console;

fn _console_reserve(site: u32, n: u32) -> u32 {
  let capacity = arrayLength(&_console.words);
  var at = atomicLoad(&_console.cursor);
  if at < capacity {
    at = atomicAdd(&_console.cursor, n);
  }
  if at < capacity {
    _console.words[at] = site;
    if capacity - at >= n {
      _console.words[at + 1u] = _console_inv.x;
      _console.words[at + 2u] = _console_inv.y;
      _console.words[at + 3u] = _console_inv.z;
      return at + 4u;
    }
  }
  let so_far = atomicLoad(&_console.dropped);
  if so_far < 0x80000000u {
    _ = atomicAdd(&_console.dropped, 1u);
  }
  return 0xffffffffu;
}

@compute @workgroup_size(2)
fn pick(@builtin(global_invocation_id) id: vec3u) {
  _console_inv = id;
  let _console_0_0 = weights[id.x];
  let _console_0_1 = arrayLength(&weights);
  let _console_0 = _console_reserve(0u, 6u);
  if _console_0 != 0xffffffffu {
    _console.words[_console_0] = bitcast<u32>(_console_0_0);
    _console.words[_console_0 + 1u] = _console_0_1;
  }
  picked[id.x] = weights[id.x];
}

@compute @workgroup_size(1)
fn measure(@builtin(global_invocation_id) id: vec3u) {
  _console_inv = id;
  let size = textureDimensions(picture);
  let _console_1_0 = size;
  let _console_1 = _console_reserve(1u, 6u);
  if _console_1 != 0xffffffffu {
    _console.words[_console_1] = _console_1_0.x;
    _console.words[_console_1 + 1u] = _console_1_0.y;
  }
  picked[id.x] = f32(size.x);
}
