struct _Console {
  cursor: atomic<u32>,
  dropped: atomic<u32>,
  words: array<u32>,
}

var<private> _console_inv: vec3u;

@group(0) @binding(0) var<uniform> bonus: u32;
@group(0) @binding(1) var<storage, read> a: array<u32>;
@group(0) @binding(2) var<storage, read> b: array<u32>;
@group(0) @binding(3) var<storage, read> c: array<u32>;
@group(0) @binding(4) var<storage, read> d: array<u32>;
@group(0) @binding(5) var<storage, read> e: array<u32>;
@group(0) @binding(6) var<storage, read> f: array<u32>;
@group(0) @binding(7) var<storage, read_write> totals: array<u32>;
@group(0) @binding(8) var<storage, read_write> _console: _Console;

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
fn combine(@builtin(global_invocation_id) id: vec3u) {
  _console_inv = id;
  let i = id.x;
  let total = a[i] + b[i] + c[i] + d[i] + e[i] + f[i] + bonus;
  let _console_0_0 = total;
  let _console_0 = _console_reserve(0u, 5u);
  if _console_0 != 0xffffffffu {
    _console.words[_console_0] = _console_0_0;
  }
  totals[i] = total;
}
