"use typeshade";

// Floats as integers, whose sums and maxima no order changes. Only integers are computed with, so
// every tier gets the same bits.

// One more than the biased exponent, so that 0 stands for no term.
export function scatter_rank(term: f32): u32 {
  return ((bitcast<u32>(term) >> 23) & 255) + 1;
}

// A finite term as the two halves of a 64-bit integer, in units that give the largest term of a rank
// 60 bits. The larger terms then have no low half, and few carry beyond the high one.
export function scatter_share(term: f32, rank: u32): vec2u {
  const bits = bitcast<u32>(term);
  const exponent = (bits >> 23) & 255;
  const digits = ((bits & 0x7fffff) | select(u32(0), 0x800000, exponent > 0)) << 4;
  const drop = min(max(rank - 1, 1) - max(exponent, 1), 63);
  const shifted = digits >> (drop & 31);
  const high = select(u32(0), shifted, drop < 32);
  const low = select(shifted, (digits << 1) << (31 - (drop & 31)), drop < 32);
  const isNegative = bits >= 0x80000000;
  return vec2u(select(low, 0 - low, isNegative), select(high, ~high + u32(low === 0), isNegative));
}

// 1 for Infinity, 2 for -Infinity, and both for NaN.
export function scatter_oddity(term: f32): u32 {
  const bits = bitcast<u32>(term);
  const size = bits & 0x7fffffff;
  return size < 0x7f800000 ? 0 : size > 0x7f800000 ? 3 : 1 + (bits >> 31);
}

// The float that is nearest to a sum of 96 bits.
export function scatter_total(rank: u32, low: u32, middle: u32, high: u32): f32 {
  if (rank === 256) return bitcast<f32>(0x7f800000 | (u32(low === 2) << 31) | (u32(low === 3) << 22));
  const sign = high & 0x80000000;
  const first = select(low, 0 - low, sign !== 0);
  const second = select(middle, ~middle + u32(low === 0), sign !== 0);
  const third = select(high, ~high + u32((low | middle) === 0), sign !== 0);
  if ((first | second | third) === 0) return 0;
  const top = select(third, second, third === 0);
  const bottom = select(second, first, third === 0);
  const zeros = top === 0 ? 32 + countLeadingZeros(bottom) : countLeadingZeros(top);
  const leading = top === 0 ? bottom << (zeros & 31) : (top << zeros) | ((bottom >> 1) >> (31 - zeros));
  const exponent = i32(max(rank - 1, 1)) + (third === 0 ? 4 : 36) - i32(zeros);
  if (exponent >= 255) return bitcast<f32>(sign | 0x7f800000);
  const drop = u32(max(1 - exponent, 0)) + 7;
  const digits = drop > 31 ? u32(0) : ((leading >> drop) + 1) >> 1;
  return bitcast<f32>(sign | ((u32(max(exponent - 1, 0)) << 23) + digits));
}

// An integer that rises with the float. That of NaN is 0, which no maximum keeps.
export function scatter_key(term: f32): u32 {
  const bits = bitcast<u32>(term);
  return (bits & 0x7fffffff) > 0x7f800000 ? 0 : bits >= 0x80000000 ? ~bits : bits | 0x80000000;
}

export function scatter_value(key: u32): f32 {
  return bitcast<f32>(key >= 0x80000000 ? key & 0x7fffffff : ~key);
}

// The same for sorting, where the two zeros are equal and NaN comes last.
export function scatter_order(term: f32): u32 {
  const key = scatter_key(term);
  return key === 0x7fffffff ? 0x7fffffff : key - 1;
}
