"use typeshade";

export function storeIntegers(
  xs: Int32Array,
  a: Uint8Array,
  b: Uint8ClampedArray,
  c: Int8Array,
  d: Uint16Array,
  e: Int16Array,
) {
  for (let i = 0; i < xs.length; i++) {
    a[i] = xs[i];
    b[i] = xs[i];
    c[i] = xs[i];
    d[i] = xs[i];
    e[i] = xs[i];
  }
}

export function storeFloats(
  xs: Float32Array,
  a: Uint8Array,
  b: Uint8ClampedArray,
  c: Int8Array,
  d: Uint16Array,
  e: Int16Array,
) {
  for (let i = 0; i < xs.length; i++) {
    a[i] = xs[i];
    b[i] = xs[i];
    c[i] = xs[i];
    d[i] = xs[i];
    e[i] = xs[i];
  }
}

export function storeUnsigned(xs: Uint32Array, b: Uint8ClampedArray, e: Int16Array) {
  for (let i = 0; i < xs.length; i++) {
    b[i] = xs[i];
    e[i] = xs[i];
  }
}

export function update(a: Uint8Array, b: Uint8ClampedArray, c: Int8Array, seen: Int32Array) {
  seen[0] = a[0]++;
  seen[1] = ++a[1];
  seen[2] = a[2] -= 10;
  seen[3] = c[0] = 200;
  a[3] *= 1.5;
  a[4] >>>= 1;
  b[0] += 100;
  b[1] -= 100;
  b[2] /= 2;
  b[3] *= 0.5;
  c[1]--;
  c[2] /= 2;
  let next = 5;
  a[next++] += 7;
  seen[4] = next;
  [a[0], a[6]] = [a[6], a[0]];
}

function difference(a: Uint8Array, b: Int16Array, i: u32): i32 {
  return a[i] - b[i];
}

export function distance(a: Uint8Array, b: Int16Array): i32 {
  let total: i32 = 0;
  for (let i: u32 = 0; i < a.length; i++) total += difference(a, b, i);
  return total;
}

export function methods(a: Uint8Array, seen: Int32Array) {
  seen[0] = a.reduce((sum, x) => sum + x, 0);
  seen[1] = a.indexOf(200);
  seen[2] = a.includes(456) ? 1 : 0;
  seen[3] = a.findIndex((x) => x - 100 < 0);
  for (const x of a) seen[4] -= x;
  a.fill(257);
}

export function histogram(pixels: Uint8Array, bins: Int32Array) {
  for (const pixel of pixels) bins[pixel >> 6]++;
}

export function reversed(a: Int8Array): Uint8Array {
  const made = new Uint8Array(a.length);
  for (let i = 0; i < a.length; i++) made[a.length - 1 - i] = a[i];
  return made;
}

const TABLE = new Int8Array([1, 200, -3.9]);

export function local(n: i32): i32 {
  const counts = new Uint8Array(70);
  for (let i = 0; i < n; i++) counts[(i * 7) % 70] += 100;
  const few = new Uint16Array([70000, n, -n]);
  few[n % 3] -= 5;
  const doubled = few.map((x) => x * 2);
  const [first, ...rest] = doubled;
  return counts.reduce((sum, x) => sum + x) + first + rest[1] + TABLE[n % 3];
}
