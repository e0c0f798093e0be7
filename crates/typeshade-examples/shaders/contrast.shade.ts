"use typeshade";

// Turns a picture grey, smooths it, and spreads its levels evenly.

function toGrey(rgba: Uint8Array, grey: Int32Array): void {
  for (let i = 0; i < grey.length; i++) {
    grey[i] = (77 * rgba[4 * i] + 150 * rgba[4 * i + 1] + 29 * rgba[4 * i + 2]) >> 8;
  }
}

function smooth(from: Int32Array, to: Int32Array, width: i32, height: i32): void {
  const at = (x: i32, y: i32) => from[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      to[y * width + x] = (4 * at(x, y) + at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) >> 3;
    }
  }
}

function equalise(levels: Int32Array, out: Uint8Array): void {
  const atMost = new Int32Array(256);
  for (const level of levels) atMost[level]++;
  let total = 0;
  for (let level = 0; level < 256; level++) {
    total += atMost[level];
    atMost[level] = total;
  }
  for (let i = 0; i < out.length; i++) out[i] = Math.floor((255.5 / total) * atMost[levels[i]]);
}

/** Writes one byte for each pixel of four. */
export function enhance(rgba: Uint8Array, out: Uint8Array, width: i32, height: i32): void {
  const grey = new Int32Array(width * height);
  const smoothed = new Int32Array(width * height);
  toGrey(rgba, grey);
  smooth(grey, smoothed, width, height);
  equalise(smoothed, out);
}
