// What is left after the runtime's module has crashed, or failed to load.

import assert from "node:assert/strict";
import { test } from "node:test";
import { noBrowser } from "../support/browser.js";
import { PLACES, inChromium, store } from "./places.js";

const stored = store(`"use typeshade";
export function twice(xs: array<f32>): void { for (let i: u32 = 0; i < xs.length; i++) xs[i] *= 2; }`);

for (const { name, skip, open } of PLACES) {
  test(`a full stack on ${name} loses the devices, and programs go on with a new one`, { skip }, async (context) => {
    const place = await open();
    context.after(() => place.close());
    const seen = await place.run(stored, async ({ shader, device, createDevice }) => {
      const [kept, xs] = [device.array(Float32Array.of(1)), [4]];
      await shader.twice(kept);
      // How deep a program fills the stack depends on the engine, so this throws as if one had.
      const { isArray } = Array;
      Array.isArray = /** @type {any} */ (() => {
        Array.isArray = isArray;
        throw new RangeError("Maximum call stack size exceeded");
      });
      const crash = await shader.twice(xs).catch((/** @type {any} */ error) => error);
      const again = await createDevice({ tier: device.tier });
      const later = await Promise.allSettled([kept.read(), shader.twice.on(again)(kept), shader.twice(xs)]);
      return [crash.kind, /call stack/.test(crash.message), later.map((it) => (it.status === "rejected" ? it.reason.kind : "done")), xs];
    });
    assert.deepEqual(seen, ["lost", true, ["lost", "lost", "done"], [8]]);
  });
}

test("a failed download of the module has its URL, and is tried again", { skip: noBrowser }, async (context) => {
  const prelude = `const real = fetch; globalThis.fetch = async () => { globalThis.fetch = real; throw new TypeError("Failed to fetch"); };`;
  const place = await inChromium({ hasDevice: false, webgpu: false, prelude });
  context.after(() => place.close());
  const [kind, message, xs] = await place.run(stored, async ({ shader }) => {
    const list = [4];
    const error = await shader.twice(list).catch((/** @type {unknown} */ failure) => failure);
    await shader.twice(list);
    return [error.kind, error.message, list];
  });
  assert.deepEqual([kind, xs], ["load", [8]]);
  assert.match(message, /^cannot load http:.*runtime_bg\.wasm: Failed to fetch$/);
});
