"use typeshade";

export function main(data: number[], pattern: number[]): number {
  const base = 256, mod = 10007;
  const m = pattern.length;
  let want = 0, have = 0, lead = 1;
  for (let i = 0; i < m; i++) {
    want = (want * base + pattern[i]) % mod;
    have = (have * base + data[i]) % mod;
    if (i > 0) lead = (lead * base) % mod;
  }
  for (let i = 0; i + m <= data.length; i++) {
    if (have === want && pattern.every((p, j) => p === data[i + j])) return i;
    if (i + m < data.length) {
      have = ((have - data[i] * lead) * base + data[i + m]) % mod;
      if (have < 0) have += mod;
    }
  }
  return -1;
}
