// Brings what a draw has made to its target.

import { Surface } from "../../wasm/runtime.js";
import type { OpenDevice } from "./device.js";
import { ShaderError } from "./error.js";
import { repaints } from "./host.js";
import type { Pixels } from "./types.js";

/** `GPUTextureUsage.COPY_DST`. */
const COPY_DST = 2;

/** Draws on pixels, or gives a texture for a target that has only a size. */
type Paint = (surface: Surface, target: unknown) => Promise<GPUTexture>;

/** What a target keeps for the device that last drew on it. */
interface Easel {
  device: OpenDevice;
  surface: Surface;
  webgpu?: GPUCanvasContext;
  pixels?: ImageData;
}

const easels = new WeakMap<object, Easel>();

function isCanvas(target: object): target is OffscreenCanvas {
  return "getContext" in target;
}

function easelOf(target: object, device: OpenDevice): Easel {
  const known = easels.get(target);
  if (known?.device === device) return known;
  if (known?.device.handle.isAlive) known.surface.free();
  const easel: Easel = { device, surface: new Surface() };
  easels.set(target, easel);
  repaints.delete(target);
  if (device.gpu !== undefined && isCanvas(target)) {
    easel.webgpu = (target.getContext("webgpu") as GPUCanvasContext | null) ?? undefined;
    easel.webgpu?.configure({ device: device.gpu, format: "rgba8unorm", usage: COPY_DST, alphaMode: "opaque" });
  }
  return easel;
}

function copyToCanvas(gpu: GPUDevice, texture: GPUTexture, context: GPUCanvasContext): void {
  const shown = context.getCurrentTexture();
  const encoder = gpu.createCommandEncoder();
  // The canvas may have been resized during the draw.
  const size = [Math.min(texture.width, shown.width), Math.min(texture.height, shown.height)];
  encoder.copyTextureToTexture({ texture }, { texture: shown }, size);
  gpu.queue.submit([encoder.finish()]);
}

export async function drawOn(target: unknown, device: OpenDevice, shows: boolean, paint: Paint): Promise<void> {
  if (typeof target !== "object" || target === null || !(isCanvas(target) || (target as Pixels).data !== undefined)) {
    const message = "input `target`: expected a canvas, or an object with `width`, `height` and `data`";
    throw new ShaderError({ kind: "input", message });
  }
  const easel = easelOf(target, device);
  if (!isCanvas(target)) return void (await paint(easel.surface, target));
  const { width, height } = target;
  // Such is a canvas that is sized by its layout while it is hidden.
  if (width === 0 || height === 0) return;
  if (device.gpu !== undefined && easel.webgpu !== undefined) {
    const [gpu, context] = [device.gpu, easel.webgpu];
    // The draw may take the last picture as an input before it changes that.
    const texture = await paint(easel.surface, { width, height }).finally(() => repaints.delete(target));
    if (!shows) return;
    copyToCanvas(gpu, texture, context);
    repaints.set(target, () => {
      if (target.width === width && target.height === height) copyToCanvas(gpu, texture, context);
    });
    return;
  }
  const context = target.getContext("2d", { alpha: false });
  if (context === null) {
    const message = "input `target`: this canvas has a context that this device cannot draw to; give it a canvas of its own";
    throw new ShaderError({ kind: "input", message });
  }
  if (easel.pixels?.width !== width || easel.pixels.height !== height) easel.pixels = new ImageData(width, height);
  await paint(easel.surface, easel.pixels);
  if (!shows) return;
  // Even an opaque context darkens a pixel by its alpha, which WebGPU's does not.
  const { data } = easel.pixels;
  for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
  context.putImageData(easel.pixels, 0, 0);
}
