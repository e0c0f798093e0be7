"use typeshade";

declare const samples: texture_multisampled_2d<u32>;
declare const layers: texture_storage_2d_array<"rgba32float", "read">;
declare const row: texture_1d<i32>;
declare const bytes: texture_storage_2d<"rgba8uint", "write">;
declare const shorts: texture_storage_2d<"rgba16sint", "write">;
declare const colors: texture_storage_2d<"rgba8unorm", "write">;
declare const halves: texture_storage_2d<"rgba16float", "write">;

function paint(image: texture_storage_2d<"rgba8unorm", "write">, at: vec2u, color: vec4) {
  textureStore(image, at, color);
}

@compute([8, 8])
export function convert(@builtin("global_invocation_id") id: vec3u) {
  const color = textureLoad(layers, id.xy, id.z);
  textureStore(bytes, id.xy, textureLoad(samples, id.xy, id.z));
  textureStore(shorts, id.xy, textureLoad(row, id.x, 0));
  paint(colors, id.xy, color);
  textureStore(halves, id.xy, color);
}
