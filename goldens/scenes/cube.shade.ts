"use typeshade";

// A textured cube from vertex and index buffers. Nothing is culled, so only depth hides its back.

interface Vertex {
  position: vec3;
  normal: vec3;
  uv: vec2;
}

interface Surface {
  clip: builtin<"position">;
  normal: vec3;
  uv: vec2;
}

declare const time: uniform<f32>;
declare const skin: texture_2d<f32>;
declare const soft: sampler;

const NEAR = 0.5;
const FAR = 20.0;

function turned(point: vec3): vec3 {
  const yaw = 0.6 + time;
  const spun = vec3(point.x * cos(yaw) + point.z * sin(yaw), point.y, point.z * cos(yaw) - point.x * sin(yaw));
  return vec3(spun.x, spun.y * cos(0.5) - spun.z * sin(0.5), spun.y * sin(0.5) + spun.z * cos(0.5));
}

@vertex
export function place(vertex: Vertex): Surface {
  const seen = turned(vertex.position);
  const away = 4 - seen.z;
  return {
    clip: vec4(seen.xy * 2, ((away - NEAR) * FAR) / (FAR - NEAR), away),
    normal: turned(vertex.normal),
    uv: vertex.uv,
  };
}

@fragment
export function paint(surface: Surface): vec4 {
  const light = max(dot(normalize(surface.normal), normalize(vec3(0.5, 0.8, 0.6))), 0);
  return vec4(textureSample(skin, soft, surface.uv).rgb * (0.35 + 0.65 * light), 1);
}
