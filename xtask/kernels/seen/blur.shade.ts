"use typeshade";

export function blur(
  photo: texture_2d<f32>,
  blurred: texture_storage_2d<"rgba8unorm", "write">,
  width: i32,
  height: i32,
): void {
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      let sum = vec4(0);
      for (let dy = -1; dy <= 1; dy++) {
        for (let dx = -1; dx <= 1; dx++) {
          sum += textureLoad(photo, vec2i(clamp(x + dx, 0, width - 1), clamp(y + dy, 0, height - 1)), 0);
        }
      }
      textureStore(blurred, vec2i(x, y), sum / 9);
    }
  }
}
