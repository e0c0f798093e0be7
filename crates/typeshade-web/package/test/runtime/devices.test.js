// The choice of a device, and sharing one with the application.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { createDevice } from "typeshade-rs/runtime";
import { noBrowser } from "../support/browser.js";
import { inChromium, store } from "./places.js";

const stored = store(`"use typeshade";
export function scale(xs: array<f32>, k: f32): void {
  for (let i: u32 = 0; i < xs.length; i++) {
    xs[i] *= k;
    if (i == 0 && k == 0) console.log("in a loop");
  }
}
export function plain(): void { console.log("plain"); }
`);

test("Node gets the CPU, and a tier that is missing or unknown is an error", async () => {
  const device = await createDevice();
  assert.deepEqual([device.tier, device.gpu], ["cpu", undefined]);
  await assert.rejects(createDevice({ tier: "gpu" }), { kind: "gpu", message: /no WebGPU .*use the `cpu` tier/ });
  await assert.rejects(createDevice(/** @type {any} */ ({ tier: "fast" })), { kind: "input", message: /one of gpu, cpu, oracle/ });
  await assert.rejects(device.zeros(1, Float32Array).buffer(), /runs on the CPU/);
});

test("a browser that cannot suspend WebAssembly gets the CPU", { skip: noBrowser }, async (context) => {
  const place = await inChromium({ prelude: "delete WebAssembly.Suspending; delete WebAssembly.promising;" });
  context.after(() => place.close());
  const seen = await place.run(stored, async ({ shader, device }) => {
    const xs = [1, 2];
    await shader.scale(xs, 2);
    return [device.tier, xs];
  });
  assert.deepEqual(seen, ["cpu", [2, 4]]);
});

test("the device of an application that creates none is replaced after a late error", { skip: noBrowser }, async (context) => {
  const place = await inChromium({ hasDevice: false });
  context.after(() => place.close());
  const seen = await place.run(stored, async ({ shader }) => {
    await shader.scale([1], 2);
    const create = Object.getOwnPropertyDescriptor(GPUDevice.prototype, "createBuffer") ?? {};
    GPUDevice.prototype.createBuffer = function (descriptor) {
      const buffer = create.value.call(this, descriptor);
      if (descriptor.label === "xs") buffer.destroy();
      return buffer;
    };
    const [kind, xs] = [await shader.scale([1], 2).catch((/** @type {any} */ error) => error.kind), [4]];
    Object.defineProperty(GPUDevice.prototype, "createBuffer", create);
    await shader.scale(xs, 2);
    return [kind, xs];
  });
  assert.deepEqual(seen, ["lost", [8]]);
});

describe("with WebGPU", { skip: noBrowser }, () => {
  /** @type {import("./places.js").Place} */
  let place;
  before(async () => (place = await inChromium({})));
  after(() => place.close());

  test("loops run on the GPU by default, and plain functions on the CPU", async () => {
    const tiers = await place.run(stored, async ({ shader, logs }) => {
      await shader.scale([1], 0);
      await shader.plain();
      return logs.map(({ values, tier }) => [values[0], tier]);
    });
    assert.deepEqual(tiers, [["in a loop", "gpu"], ["plain", "cpu"]]);
  });

  test("the application's own device and buffers are used as they are", async () => {
    const seen = await place.run(stored, async ({ shader, createDevice: create }) => {
      const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [1, 4, 8, 128];
      const gpu = /** @type {GPUDevice} */ (await (await navigator.gpu.requestAdapter())?.requestDevice());
      const device = await create({ device: gpu });
      /** @param {GPUBuffer} buffer */
      async function contents(buffer) {
        const [staging, encoder] = [gpu.createBuffer({ size: 8, usage: MAP_READ | COPY_DST }), gpu.createCommandEncoder()];
        encoder.copyBufferToBuffer(buffer, 0, staging, 0, 8);
        gpu.queue.submit([encoder.finish()]);
        await staging.mapAsync(MAP_READ);
        return [...new Float32Array(staging.getMappedRange())];
      }
      const own = gpu.createBuffer({ size: 8, usage: STORAGE | COPY_SRC | COPY_DST });
      gpu.queue.writeBuffer(own, 0, Float32Array.of(1, 2));
      await shader.scale(device.wrap(own), 3);

      const kept = device.array(Float32Array.of(1, 1));
      const handed = await kept.buffer();
      gpu.queue.writeBuffer(handed, 4, Float32Array.of(5));
      await shader.scale(kept, 2);
      const unreadable = await device.wrap(gpu.createBuffer({ size: 8, usage: STORAGE })).read().catch((error) => error.message);
      const isUntouched = !Object.hasOwn(gpu, "createBuffer") && !Object.hasOwn(navigator.gpu, "requestAdapter");
      return [device.gpu === gpu, isUntouched, await contents(own), await contents(handed), [...(await kept.read())], unreadable];
    });
    assert.deepEqual(seen, [true, true, [3, 6], [2, 10], [2, 10], "a buffer needs COPY_SRC to be copied or read back; create it with that"]);
  });

  test("a call's own buffers are destroyed after it, and those that the application holds never", async () => {
    const seen = await place.run(stored, async ({ shader, device }) => {
      /** @type {string[]} */
      const destroyed = [];
      const [kept, handed] = [device.array(Float32Array.of(1)), device.array(Float32Array.of(1))];
      const destroy = Object.getOwnPropertyDescriptor(GPUBuffer.prototype, "destroy") ?? {};
      await shader.scale(kept, 2);
      await handed.buffer();
      GPUBuffer.prototype.destroy = function () {
        destroyed.push(this.label);
        destroy.value.call(this);
      };
      await shader.scale([1], 2);
      const afterCall = destroyed.length;
      handed.destroy();
      kept.destroy();
      await shader.plain();
      Object.defineProperty(GPUBuffer.prototype, "destroy", destroy);
      return [afterCall, destroyed];
    });
    assert.deepEqual(seen, [1, ["xs", "xs"]]);
  });

  test("textures are destroyed with their call, their resident, or the size of their canvas", async () => {
    const backdrop = store(`"use typeshade"; declare const photo: texture_2d<f32>;
      @fragment export function paint(): vec4 { return textureLoad(photo, vec2u(0), 0); }`);
    const counts = await place.run(backdrop, async ({ shader, device }) => {
      const gpu = /** @type {GPUDevice} */ (device.gpu);
      const [create, alive, seen] = [gpu.createTexture.bind(gpu), new Set(), /** @type {number[]} */ ([])];
      gpu.createTexture = (descriptor) => {
        const texture = create(descriptor);
        const destroy = texture.destroy.bind(texture);
        alive.add(texture);
        return Object.assign(texture, { destroy: () => (alive.delete(texture), destroy()) });
      };
      const [canvas, photo] = [new OffscreenCanvas(1, 1), new ImageData(1, 1)];
      await shader.paint(new ImageData(1, 1), { photo });
      seen.push(alive.size);
      for (canvas.width of [2, 3]) await shader.paint(canvas, { photo });
      seen.push(alive.size);
      const kept = device.texture(photo);
      await shader.paint(canvas, { photo: kept });
      seen.push(alive.size);
      kept.destroy();
      await shader.paint(canvas, { photo });
      return [...seen, alive.size];
    });
    assert.deepEqual(counts, [0, 2, 3, 2]);
  });

  test("work that the browser refuses late is an error, never stale contents", async () => {
    const kind = await place.run(stored, async ({ shader, device }) => {
      const xs = device.array(Float32Array.of(1));
      (await xs.buffer()).destroy();
      return shader.scale(xs, 2).then(() => xs.read()).catch((/** @type {any} */ error) => error.kind);
    });
    assert.equal(kind, "lost");
  });

  test("a device that is lost during a call fails it, and a new one works", async () => {
    const seen = await place.run(stored, async ({ shader, device, createDevice: create }) => {
      await shader.scale([1], 2);
      const call = shader.scale([1], 2);
      device.gpu?.destroy();
      const [kind, xs] = [await call.catch((/** @type {any} */ error) => error.kind), [4]];
      await shader.scale.on(await create())(xs, 2);
      return [kind, xs];
    });
    assert.deepEqual(seen, ["lost", [8]]);
  });
});
