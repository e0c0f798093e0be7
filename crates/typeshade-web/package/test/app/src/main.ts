// The test copies the shaders and the mesh from the goldens.

import { createDevice } from "typeshade-rs/runtime";
import mesh from "./cube.json";
import { paint } from "./cube.shade.ts";
import { diffuse } from "./heat.shade.ts";

const { tier } = await createDevice();

const now = Float32Array.of(20, 20, 100, 20, 20);
const next = new Float32Array(now.length);
const hottest = await diffuse(now, next, { diffusivity: 1, spacing: 2 }, 1);

const canvas = document.querySelector("canvas")!;
const { position, normal, uv, indices } = mesh;
const skin = new ImageData(Uint8ClampedArray.of(255, 0, 0, 255), 1, 1);
await paint(canvas, { position, normal, uv, indices, skin, time: 0 }, { clear: [0, 0, 1, 1] });

document.querySelector("output")!.value = JSON.stringify({ tier, hottest, next: [...next] });
