// Headless Chromium, with WebGPU on SwiftShader or with none.

import { existsSync } from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const onPath = (process.env["PATH"] ?? "").split(path.delimiter).map((folder) => path.join(folder, "chromium"));
const executablePath = process.env["CHROMIUM"] ?? onPath.find((file) => existsSync(file));
const LACK = "there is no `chromium` on PATH, and CHROMIUM names none";
if (executablePath === undefined && process.env["CI"] !== undefined) throw new Error(LACK);

/** Why a test in a browser is skipped, or `false`. */
export const noBrowser = executablePath === undefined && LACK;

const SOFTWARE_GPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-unsafe-swiftshader",
  "--use-angle=swiftshader",
  // Without these two, a canvas that WebGPU draws to stays blank.
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  // On a busy machine, compiling one shader can outlast the watchdog.
  "--disable-gpu-watchdog",
];

export function launch({ webgpu = true } = {}) {
  return chromium.launch({ executablePath, args: webgpu ? SOFTWARE_GPU : ["--disable-gpu", "--disable-features=WebGPU"] });
}

/** What an element shows on the screen, as "red,green,blue" for each pixel. @param {import("playwright-core").Locator} element */
export async function pixelsOf(element) {
  const png = [...(await element.screenshot())];
  return element.page().evaluate(async (bytes) => {
    const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
    const context = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
    context?.drawImage(picture, 0, 0);
    const data = context?.getImageData(0, 0, picture.width, picture.height).data ?? [];
    return Array.from({ length: data.length / 4 }, (_, at) => data.slice(4 * at, 4 * at + 3).join());
  }, png);
}
