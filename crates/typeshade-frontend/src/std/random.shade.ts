"use typeshade";

/** One step of Marsaglia's 32-bit xorshift generator. Zero stays zero. */
export function xorshift32(state: u32): u32 {
  let word: u32 = state;
  word ^= word << 13;
  word ^= word >> 17;
  word ^= word << 5;
  return word;
}

/** Wellons's lowbias32 hash. */
export function hash32(x: u32): u32 {
  let word: u32 = x;
  word = (word ^ (word >> 16)) * 0x7feb352d;
  word = (word ^ (word >> 15)) * 0x846ca68b;
  return word ^ (word >> 16);
}

/** The top 24 bits of a word as a float in [0, 1). */
export function uniform(word: u32): f32 {
  return f32(word >> 8) * (1 / 16777216);
}

/** Fills an array with the hash of `seed ^ i`. */
export function fillWords(out: array<u32>, seed: u32): void {
  for (let i: u32 = 0; i < out.length; i++) {
    out[i] = hash32(seed ^ i);
  }
}

/** Fills an array with `uniform` of the words that `fillWords` gives. */
export function fillUniform(out: array<f32>, seed: u32): void {
  for (let i: u32 = 0; i < out.length; i++) {
    out[i] = uniform(hash32(seed ^ i));
  }
}
