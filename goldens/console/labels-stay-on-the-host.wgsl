struct _Console {
  cursor: atomic<u32>,
  dropped: atomic<u32>,
  words: array<u32>,
}

var<private> _console_inv: vec3u;

@group(0) @binding(0) var<uniform> depth: f32;
@group(0) @binding(1) var<storage, read_write> marks: array<u32>;
@group(0) @binding(2) var<storage, read_write> _console: _Console;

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

@compute @workgroup_size(1)
fn sound(@builtin(global_invocation_id) id: vec3u) {
  _console_inv = id;
  let _console_0_0 = depth;
  let _console_0 = _console_reserve(0u, 5u);
  if _console_0 != 0xffffffffu {
    _console.words[_console_0] = bitcast<u32>(_console_0_0);
  }
  let _console_1_0 = depth;
  let _console_1 = _console_reserve(1u, 5u);
  if _console_1 != 0xffffffffu {
    _console.words[_console_1] = bitcast<u32>(_console_1_0);
  }
  let _console_2_0 = depth;
  let _console_2 = _console_reserve(2u, 5u);
  if _console_2 != 0xffffffffu {
    _console.words[_console_2] = bitcast<u32>(_console_2_0);
  }
  _console_reserve(3u, 4u);
  let _console_4_0 = depth;
  let _console_4_1 = marks[id.x];
  let _console_4 = _console_reserve(4u, 6u);
  if _console_4 != 0xffffffffu {
    _console.words[_console_4] = bitcast<u32>(_console_4_0);
    _console.words[_console_4 + 1u] = _console_4_1;
  }
  let _console_5_0 = marks[id.x];
  let _console_5 = _console_reserve(5u, 5u);
  if _console_5 != 0xffffffffu {
    _console.words[_console_5] = _console_5_0;
  }
  _console_reserve(6u, 4u);
  marks[id.x] = marks[id.x] + 1u;
}
