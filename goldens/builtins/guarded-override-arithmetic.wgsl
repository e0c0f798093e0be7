override PARTS: u32 = 0u;

@group(0) @binding(0) var<storage, read_write> o: array<u32>;

@compute @workgroup_size(1)
fn share() {
  if PARTS > 0u {
    o[0] = o[1] / _at_run_time(PARTS);
  }
  o[1]++;
}

fn _at_run_time(value: u32) -> u32 {
  return value;
}
