"use typeshade";

// A branch point of the Mandelbrot set, so small that in `f32` all its pixels would be a few points.
//
//   typeshade render goldens/examples/deep-mandelbrot.shade.ts --size 256x256 -o branch.png

// The side of the square picture, in pixels.
const frame: override<f32> = 256.0;
const WIDTH: f64 = 2e-7;
const CENTRE = vec2f64(-0.10109636384562, 0.95628651080914);
const STEPS = 160;

// The number of steps after which the orbit of `c` escapes, with a fraction that hides the bands.
function escapeTime(c: vec2f64): f32 {
  let x: f64 = 0.0;
  let y: f64 = 0.0;
  for (let step = 0; step < STEPS; step++) {
    [x, y] = [x * x - y * y + c.x, 2.0 * x * y + c.y];
    const squared = f32(x) ** 2 + f32(y) ** 2;
    if (squared > 256.0) {
      return f32(step) - log2(log2(squared));
    }
  }
  return f32(STEPS);
}

@fragment
export function fs(@builtin("position") position: vec4): vec4 {
  const offset = vec2f64(position.xy / frame - 0.5) * WIDTH;
  const time = escapeTime(CENTRE + offset);
  return vec4(0.5 + 0.5 * cos(vec3(0.0, 0.6, 1.0) + 0.22 * time), 1.0);
}
