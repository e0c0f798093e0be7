"use typeshade";

// Multiplies quaternions, which are stored as x, y, z, w.
export function compose(a: Float32Array, b: Float32Array, out: Float32Array): void {
  for (let i = 0; i < out.length; i += 4) {
    const [ax, ay, az, aw] = [a[i], a[i + 1], a[i + 2], a[i + 3]];
    const [bx, by, bz, bw] = [b[i], b[i + 1], b[i + 2], b[i + 3]];
    out[i] = aw * bx + ax * bw + ay * bz - az * by;
    out[i + 1] = aw * by - ax * bz + ay * bw + az * bx;
    out[i + 2] = aw * bz + ax * by - ay * bx + az * bw;
    out[i + 3] = aw * bw - ax * bx - ay * by - az * bz;
  }
}
