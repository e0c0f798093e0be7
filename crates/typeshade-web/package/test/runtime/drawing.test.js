// Draws on pixels and on canvases. `cargo xtask browser` holds the oracle's pictures to WebGPU's own.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { createDevice, load } from "typeshade-rs/runtime";
import { noBrowser } from "../support/browser.js";
import { PLACES, inChromium, store } from "./places.js";

const SCENES = new URL("../../../../../goldens/scenes/", import.meta.url);
const SIZE = 64;
const read = (/** @type {string} */ file) => readFileSync(new URL(file, SCENES), "utf8");

const scenes = readdirSync(SCENES)
  .filter((file) => file.endsWith(".draws.json"))
  .flatMap((file) => {
    const name = file.replace(".draws.json", "");
    const [stored, inputs] = [store(read(`${name}.shade.ts`)), JSON.parse(read(`${name}.json`))];
    return /** @type {any[]} */ (JSON.parse(read(file))).map(({ blends, ...options }) => ({ name, stored, inputs, options: { ...options, blend: blends ? "alpha" : "none" } }));
  });

const oracle = await createDevice({ tier: "oracle" });

/** @param {(typeof scenes)[number]} scene @param {Uint8ClampedArray | number[]} pixels */
async function assertLooksRight({ name, stored, inputs, options }, pixels) {
  const data = new Uint8ClampedArray(4 * SIZE * SIZE);
  await load(stored).function("paint").on(oracle)({ width: SIZE, height: SIZE, data }, inputs, options);
  const colours = data.filter((_, at) => at % 4 < 3);
  const got = Array.from(pixels).filter((_, at) => at % 4 < 3);
  assert.ok(colours.some((lane) => lane > 0), `${name} is black`);
  const far = colours.filter((lane, at) => !(Math.abs(lane - Number(got[at])) <= 3)).length;
  assert.ok(far <= colours.length / 100, `${far} lanes of ${name} differ, with ${JSON.stringify(options)}`);
}

const LAYERS = store(`"use typeshade";
interface Corner { clip: builtin<"position">; colour: vec3 }
interface Look { depth: f32; colour: vec3 }
declare const look: uniform<Look>;
declare const photo: texture_2d<f32>;
declare const shades: storage<array<f32>>;
@vertex export function place(@location(0) at: vec2): Corner { return { clip: vec4(at, look.depth, 1), colour: look.colour }; }
@fragment export function paint(corner: Corner): vec4 { return vec4(corner.colour, 1); }
@fragment export function backdrop(): vec4 { return textureLoad(photo, vec2u(0), 0); }
@fragment export function shade(@builtin("position") at: vec4): vec4 { return vec4(shades[u32(at.x)]); }
export function slide(at: array<vec2>, by: f32): void { for (let i: u32 = 0; i < at.length; i++) at[i].x += by; }
`);

for (const { name, skip, open } of PLACES) {
  test(`the scenes fill pixels on ${name}`, { skip }, async (context) => {
    const place = await open();
    context.after(() => place.close());
    for (const scene of scenes) {
      const pixels = await place.run(scene.stored, async ({ shader, data: { size, inputs, options } }) => {
        const data = new Uint8ClampedArray(4 * size * size);
        await shader.paint({ width: size, height: size, data }, inputs, options);
        return [...data];
      }, { size: SIZE, inputs: scene.inputs, options: scene.options });
      await assertLooksRight(scene, pixels);
    }
  });
}

test("a wrong target or option is named", async () => {
  const [paint, target] = [load(LAYERS).function("paint"), { width: 1, height: 1, data: new Uint8Array(4) }];
  await assert.rejects(paint(null), { message: /^input `target`: expected a canvas/ });
  await assert.rejects(paint({ ...target, data: undefined }), { message: /^input `target/ });
  await assert.rejects(paint(target, {}, { cull: "both" }), { message: 'input `options.cull`: expected one of none, front, back, but found "both"' });
  await assert.rejects(paint(target, {}, { show: 0 }), { message: "input `options.show`: expected true or false, but found 0" });
  await assert.rejects(paint(target, {}, { culls: "back" }), { message: /^input `options.culls`: there is no such option/ });
  await assert.rejects(paint(target, { at: [[0, 0]], look: { depth: 0, colour: [0, 0, 0] }, indices: [0, 0, 4] }), { message: "input `indices[2]`: it is 4, but `at` has 1 elements" });
});

const HELPER = `globalThis.shown = (canvas) => {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  return [...copy.getImageData(0, 0, canvas.width, canvas.height).data];
};`;

for (const [tier, webgpu] of /** @type {const} */ ([["gpu", true], ["cpu", false]])) {
  describe(`on a canvas, ${webgpu ? "with" : "without"} WebGPU`, { skip: noBrowser }, () => {
    /** @type {import("./places.js").Place} */
    let place;
    before(async () => (place = await inChromium({ webgpu, prelude: HELPER })));
    after(() => place.close());

    test("the scenes look as on the oracle", async () => {
      for (const scene of scenes) {
        const [used, pixels] = await place.run(scene.stored, async ({ shader, device, data: { size, inputs, options } }) => {
          const canvas = Object.assign(document.createElement("canvas"), { width: size, height: size });
          await shader.paint(canvas, inputs.boids ? { boids: device.array(inputs.boids) } : inputs, options);
          return [device.tier, /** @type {any} */ (globalThis).shown(canvas)];
        }, { size: SIZE, inputs: scene.inputs, options: scene.options });
        assert.equal(used, tier);
        await assertLooksRight(scene, pixels);
      }
    });

    test("draws of one frame share its colours and depths, and follow the canvas's size", async () => {
      const frames = await place.run(LAYERS, async ({ shader, device }) => {
        const [canvas, picture] = [new OffscreenCanvas(2, 1), new OffscreenCanvas(1, 1)];
        picture.getContext("2d")?.putImageData(new ImageData(Uint8ClampedArray.of(0, 0, 255, 255), 1), 0, 0);
        const at = device.array(Float32Array.of(-1, -1, 0, -1, -1, 1, 0, 1));
        const indices = Uint16Array.of(0, 1, 2, 2, 1, 3);
        await shader.backdrop(canvas, { photo: picture }, { show: false });
        await shader.paint(canvas, { at, indices, look: { depth: 0.2, colour: [1, 0, 0] } }, { clear: false, show: false });
        await shader.paint(canvas, { at, indices, look: { depth: 0.5, colour: [0, 1, 0] } }, { clear: false });
        const first = /** @type {any} */ (globalThis).shown(canvas);
        canvas.width = 4;
        await shader.slide(at, 1);
        await shader.paint(canvas, { at, look: { depth: 0.5, colour: [0, 1, 0] } }, { topology: "triangle-strip", clear: [1, 1, 1] });
        return [first, /** @type {any} */ (globalThis).shown(canvas)];
      });
      const [red, green, blue, white] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 255, 255]];
      assert.deepEqual(frames, [[red, blue].flat(), [white, white, green, green].flat()]);
    });

    test("a canvas that has shown its picture can be a texture", async () => {
      const pixel = await place.run(LAYERS, async ({ shader }) => {
        const canvas = document.body.appendChild(Object.assign(document.createElement("canvas"), { width: 1, height: 1 }));
        await shader.backdrop(canvas, { photo: new ImageData(Uint8ClampedArray.of(200, 100, 50, 255), 1) });
        await new Promise((resolve) => setTimeout(resolve, 300));
        const copy = new ImageData(1, 1);
        await shader.backdrop(copy, { photo: canvas });
        return [...copy.data];
      });
      assert.deepEqual(pixel, [200, 100, 50, 255]);
    });

    test("a trap in a fragment fails its draw", async () => {
      const error = await place.run(LAYERS, ({ shader }) => shader.shade(new OffscreenCanvas(2, 1), { shades: [1] }).catch((/** @type {any} */ { kind, line }) => ({ kind, line })));
      assert.deepEqual(error, { kind: "trap", line: 10 });
    });
  });
}
