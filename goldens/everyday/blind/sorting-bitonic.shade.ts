"use typeshade";

// data.length must be a power of two
export function main(data: number[]) {
  const n = data.length;
  for (let k = 2; k <= n; k <<= 1) {
    for (let j = k >> 1; j > 0; j >>= 1) {
      for (let i = 0; i < n; i++) {
        const partner = i ^ j;
        if (partner <= i) continue;
        const ascending = (i & k) === 0;
        if (data[i] > data[partner] === ascending) {
          const t = data[i];
          data[i] = data[partner];
          data[partner] = t;
        }
      }
    }
  }
}
