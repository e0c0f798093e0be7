"use typeshade";

// The builtin `random(seed)`. It hashes the seed's bits with integers, so every tier agrees.

function random_mix(word: u32): u32 {
  let h: u32 = word + 0x9e3779b9;
  h = (h ^ (h >> 16)) * 0x85ebca6b;
  h = (h ^ (h >> 13)) * 0xc2b2ae35;
  return h ^ (h >> 16);
}

// The two zeros are one seed, since a target may not keep them apart.
function random_step(state: u32, seed: f32): u32 {
  const bits = bitcast<u32>(seed);
  return random_mix(state ^ (bits === 0x80000000 ? 0 : bits));
}

function random_unit(word: u32): f32 {
  return f32(word >> 8) * (1 / 16777216);
}

function random1(seed: f32): f32 {
  return random_unit(random_step(0, seed));
}

function random2(seed: vec2): f32 {
  return random_unit(random_step(random_step(0, seed.x), seed.y));
}

function random3(seed: vec3): f32 {
  return random_unit(random_step(random_step(random_step(0, seed.x), seed.y), seed.z));
}
