"use typeshade";

// Kernel functions for whole arrays. Each writes its first array, from one end to the other.

/** Copies the start of `from`. */
export function copy<T>(out: T[], from: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = from[i];
}

/** Stores one value everywhere. */
export function fill<T>(out: T[], value: T): void {
  for (let i = 0; i < out.length; i++) out[i] = value;
}

/** Counts up from `start` by `step`. */
export function sequence<T>(out: T[], start: T, step: T): void {
  for (let i = 0; i < out.length; i++) out[i] = start + i * step;
}

/** Multiplies each element by a factor. */
export function scale<T>(out: T[], a: T[], factor: T): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] * factor;
}

/** Adds element by element. */
export function add<T>(out: T[], a: T[], b: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i];
}

/** Subtracts element by element. */
export function sub<T>(out: T[], a: T[], b: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] - b[i];
}

/** Multiplies element by element. */
export function mul<T>(out: T[], a: T[], b: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] * b[i];
}

/** Divides element by element. */
export function div<T>(out: T[], a: T[], b: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = a[i] / b[i];
}

/** Applies `abs` to each element. */
export function absMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = abs(a[i]);
}

/** Applies `sqrt` to each element. */
export function sqrtMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = sqrt(a[i]);
}

/** Applies `exp` to each element. */
export function expMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = exp(a[i]);
}

/** Applies `log` to each element. */
export function logMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = log(a[i]);
}

/** Applies `sin` to each element. */
export function sinMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = sin(a[i]);
}

/** Applies `cos` to each element. */
export function cosMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = cos(a[i]);
}

/** Applies `tanh` to each element. */
export function tanhMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = tanh(a[i]);
}

/** Applies `floor` to each element. */
export function floorMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = floor(a[i]);
}

/** Negates each element. */
export function negMap<T>(out: T[], a: T[]): void {
  for (let i = 0; i < out.length; i++) out[i] = -a[i];
}

/** The sum of the elements. Floats are added in the tree order. */
export function sum<T>(a: T[]): T {
  let total: T = 0;
  for (const x of a) total += x;
  return total;
}

/** The greatest element. An empty array traps. */
export function maxAll<T>(a: T[]): T {
  let best = a[0];
  for (const x of a) best = max(best, x);
  return best;
}

/** The least element. An empty array traps. */
export function minAll<T>(a: T[]): T {
  let best = a[0];
  for (const x of a) best = min(best, x);
  return best;
}

// Reduces the middle axis of an array whose shape is (any, length, inner).
function reduceAxis<T>(out: T[], a: T[], length: i32, inner: i32, combine: (a: T, b: T) => T): void {
  for (let i: i32 = 0; i < out.length; i++) {
    const first = (i - (i % inner)) * length + (i % inner);
    let total = a[first];
    for (let at: i32 = 1; at < length; at++) total = combine(total, a[first + at * inner]);
    out[i] = total;
  }
}

/** The sums along an axis of so many elements, which lie `inner` apart. */
export function sumAxis<T>(out: T[], a: T[], length: i32, inner: i32 = 1): void {
  reduceAxis(out, a, length, inner, (x, y) => x + y);
}

/** The greatest elements along an axis of so many elements, which lie `inner` apart. */
export function maxAxis<T>(out: T[], a: T[], length: i32, inner: i32 = 1): void {
  reduceAxis(out, a, length, inner, (x, y) => max(x, y));
}

/** The least elements along an axis of so many elements, which lie `inner` apart. */
export function minAxis<T>(out: T[], a: T[], length: i32, inner: i32 = 1): void {
  reduceAxis(out, a, length, inner, (x, y) => min(x, y));
}

/** Stores the sum up to and including each element, and gives the last. Floats run serially. */
export function inclusiveScan<T>(out: T[], a: T[]): T {
  let total: T = 0;
  // typeshade: serial
  for (let i = 0; i < a.length; i++) {
    total += a[i];
    out[i] = total;
  }
  return total;
}

/** Stores the sum before each element, and gives the whole sum. Floats run serially. */
export function exclusiveScan<T>(out: T[], a: T[]): T {
  let total: T = 0;
  // typeshade: serial
  for (let i = 0; i < a.length; i++) {
    const x = a[i];
    out[i] = total;
    total += x;
  }
  return total;
}

/** Moves the elements whose flags are set to the front of `out`, in order, and gives their number. */
export function compact<T, F>(out: T[], a: T[], flags: F[]): u32 {
  let count: u32 = 0;
  for (let i = 0; i < a.length; i++) if (flags[i]) out[count++] = a[i];
  return count;
}

/** Counts how often each index of `bins` occurs among the keys. */
export function histogram<T, K>(bins: T[], keys: K[]): void {
  bins.fill(0);
  for (const key of keys) bins[key]++;
}
