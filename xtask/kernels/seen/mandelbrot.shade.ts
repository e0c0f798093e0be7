"use typeshade";

export function mandelbrot(counts: Int32Array, width: number, height: number, limit: number): void {
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const cx = -2 + (3 * column) / width;
      const cy = -1 + (2 * row) / height;
      let x = 0;
      let y = 0;
      let count = 0;
      while (count < limit && x * x + y * y <= 4) {
        const next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        count++;
      }
      counts[row * width + column] = count;
    }
  }
}
