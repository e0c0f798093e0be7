// What the WebAssembly module imports; see `host.rs` of `typeshade-web-runtime`.

import type { ResidentHandle } from "../../wasm/runtime.js";
import { type ErrorDetails, ShaderError } from "./error.js";

export { snapshot, zerosLike } from "./snapshot.js";

/** JavaScript Promise Integration. */
interface Suspension {
  Suspending: new (wait: () => unknown) => object;
  promising(work: () => void): () => Promise<void>;
}

export const suspension = "Suspending" in WebAssembly ? (WebAssembly as unknown as Suspension) : undefined;

let awaited: Promise<unknown> | undefined;

export function waitFor(promise: Promise<unknown>): void {
  // The module learns of a lost device by itself, and an exception would skip its clean-up.
  awaited = promise.catch(() => {});
}

// Only a GPU makes the module wait, and an engine that cannot suspend is given none.
export const suspend = suspension ? new suspension.Suspending(() => awaited) : () => {};

let panic: string | undefined;

export function notePanic(message: string): void {
  panic = message;
}

/** The message of the panic that has just ended the module, if one has. */
export function takePanic(): string | undefined {
  const message = panic;
  panic = undefined;
  return message;
}

export function errorOf(details: ErrorDetails): ShaderError {
  return new ShaderError(details);
}

export const residents = new WeakMap<object, { value: ResidentHandle }>();

export function handleOf(value: object): ResidentHandle | undefined {
  return residents.get(value)?.value.share();
}

/** For a canvas that we have painted through WebGPU, what puts that picture on it again. */
export const repaints = new WeakMap<object, () => void>();

const PICTURES = /^\[object (ImageBitmap|OffscreenCanvas|VideoFrame|HTML(Image|Video|Canvas)Element)\]$/;

export function pixelsOf(source: unknown): ImageData | undefined {
  if (!PICTURES.test(Object.prototype.toString.call(source))) return undefined;
  const sizes = source as Record<string, number | undefined>;
  const width = sizes["naturalWidth"] ?? sizes["videoWidth"] ?? sizes["displayWidth"] ?? sizes["width"];
  const height = sizes["naturalHeight"] ?? sizes["videoHeight"] ?? sizes["displayHeight"] ?? sizes["height"];
  if (!width || !height) {
    throw new ShaderError({ kind: "input", message: "this picture has no pixels yet; wait for it to load, as with `await image.decode()`" });
  }
  // Chromium reads such a canvas as blank once it has shown the picture.
  repaints.get(source as object)?.();
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context?.drawImage(source as CanvasImageSource, 0, 0);
  return context?.getImageData(0, 0, width, height);
}
