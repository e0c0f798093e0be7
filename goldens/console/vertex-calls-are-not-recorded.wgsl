struct _Console {
  cursor: atomic<u32>,
  dropped: atomic<u32>,
  words: array<u32>,
}

var<private> _console_inv: vec3u;

@group(0) @binding(0) var<storage, read_write> _console: _Console;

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

fn corner(index: u32) -> vec2f {
  let p = vec2f(f32(index & 1u), f32(index >> 1u));
  return p;
}

@vertex
fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  let p = corner(index);
  return vec4f(p.x, p.y, 0.0, 1.0);
}

@fragment
fn paint(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  _console_inv = vec3u(u32(pixel.x), u32(pixel.y), 0u);
  let _console_0_0 = pixel.xy;
  let _console_0 = _console_reserve(0u, 6u);
  if _console_0 != 0xffffffffu {
    _console.words[_console_0] = bitcast<u32>(_console_0_0.x);
    _console.words[_console_0 + 1u] = bitcast<u32>(_console_0_0.y);
  }
  return vec4f(1.0, 0.5, 0.0, 1.0);
}
