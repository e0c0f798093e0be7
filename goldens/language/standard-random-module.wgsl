fn hash32(x: u32) -> u32 {
  var word = x;
  word = (word ^ (word >> 16u)) * 0x7feb352du;
  word = (word ^ (word >> 15u)) * 0x846ca68bu;
  return word ^ (word >> 16u);
}

fn xorshift32(state: u32) -> u32 {
  var word = state;
  word ^= word << 13u;
  word ^= word >> 17u;
  word ^= word << 5u;
  return word;
}

fn words(seed: u32) -> array<u32, 3> {
  return array<u32, 3>(hash32(seed), xorshift32(seed), xorshift32(xorshift32(seed)));
}

fn uniform_(word: u32) -> f32 {
  return f32(word >> 8u) * 5.9604645e-8;
}

fn unit(word: u32) -> f32 {
  return uniform_(word);
}

fn draw(seed: u32) -> f32 {
  return uniform_(hash32(seed));
}
