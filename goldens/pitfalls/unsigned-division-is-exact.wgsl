fn share(coins: u32, people: u32) -> vec2u {
  return vec2u(coins / people, coins % people);
}

fn wholeSeconds(millis: u32) -> u32 {
  var left = millis;
  left /= 1000u;
  return left;
}

fn shareEach(coins: vec2u, people: vec2u) -> vec2u {
  return coins / people;
}
