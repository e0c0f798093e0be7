import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { GOLDENS, PACKAGE, projectWith, TOOLS } from "./support/files.js";

const SHADER = `"use typeshade";
interface Record { at: vec2; weight?: f32; pair: [f32, bool] }
interface Point { at: vec2; life: f32 }
interface Sparse { values: array<f32>; columns: array<u32> }
declare const counts: storage<array<u32>, "read_write">;
const gain: override<f32> = 2;

export function moved(record: Record, by?: f32): Record { return { at: record.at + (by ?? 1), pair: record.pair }; }
export function total(matrix: Sparse, 배율: f32): f32 {
  let sum = 0.0;
  for (let i = 0; i < matrix.values.length; i++) sum += matrix.values[i] * f32(matrix.columns[i]) * 배율;
  return sum;
}
export function keep(xs: array<f32>, kept: array<f32>): void {
  for (let i = 0; i < xs.length; i++) if (xs[i] > 0) kept.push(xs[i]);
}
export function drift(points: array<Point>): void { for (let i = 0; i < points.length; i++) points[i].at += 1; }
export function first(halves: Float16Array): f32 { return f32(halves[0]); }
export function doubled(xs: number[]): number[] { return xs.map((x) => x * 2); }
@compute([8]) export function count(@builtin("global_invocation_id") id: vec3u) { counts[id.x] += u32(gain); }
function shade(inputs: f32): f32 { return inputs * gain; }
export { shade, shade as delete };
`;

const CALLS = `import { count, delete as remove, doubled, drift, first, keep, moved, type Record, shade, total } from "./all.shade.ts";
import { paint } from "./goldens/scenes/cube.shade.ts";
import { createDevice } from "typeshade-rs/runtime";

const floats = new Float32Array(4);
const device = await createDevice();
const record: Record = await moved({ at: floats, pair: [1, true] });
const sum: number = await total({ values: floats, columns: [1, 2] }, 1);
const { lengths } = await keep(device.array(floats), floats);
const made: Float32Array = await doubled([1, 2]);
await moved(record, lengths.kept + sum + made.length + (await shade(1, { gain: 3 })) + (await remove(1)));
await first(new Float16Array(1));
await first(new Uint16Array(1));
await count.on(device)([2, 1], { counts: new Uint32Array(16) });
const skin = { width: 1, height: 1, data: new Uint8ClampedArray(4) };
await paint(new OffscreenCanvas(1, 1), { position: floats, normal: floats, uv: floats, time: 0, skin });
let [now, next] = [device.array(new Float32Array(3)), device.zeros(3)];
[now, next] = [next, now];
[now, next] = [device.array(floats as Float32Array), device.zeros(3, Float32Array)];
using scratch = device.zeros(1);
await Promise.all([drift(floats), drift(new Uint8Array(16)), drift(scratch)]);

// @ts-expect-error: no field has such lanes.
await drift(new Float64Array(2));
// @ts-expect-error: a field is missing.
await moved({ at: [0, 0] });
// @ts-expect-error: the lanes have another type.
await total({ values: floats, columns: floats }, 1);
// @ts-expect-error: the lanes have another size.
await first(floats);
// @ts-expect-error: an argument is missing.
await keep(floats);
// @ts-expect-error: a binding is missing.
await count(1);
// @ts-expect-error: an override is misspelt.
await shade(1, { gian: 3 });
// @ts-expect-error: the result is not awaited.
export const early: number = shade(1);
// @ts-expect-error: an attribute is missing.
await paint(new OffscreenCanvas(1, 1), { position: floats, time: 0, skin });
`;

test("tsc accepts the declarations of the goldens, and refuses wrong calls", () => {
  const compilerOptions = { strict: true, noEmit: true, module: "preserve", target: "esnext", types: [] };
  const cwd = projectWith({
    "all.shade.ts": SHADER,
    "calls.ts": CALLS,
    "tsconfig.json": JSON.stringify({ extends: "typeshade-rs/tsconfig.json", compilerOptions }),
  });
  for (const topic of ["examples", "scenes", "graphics", "programs"]) {
    cpSync(path.join(GOLDENS, topic), path.join(cwd, "goldens", topic), { recursive: true });
  }
  const synced = spawnSync(process.execPath, [path.join(PACKAGE, "bin.js"), "sync"], { cwd, encoding: "utf8" });
  assert.deepEqual([synced.stderr, synced.status], ["", 0]);
  assert.ok(readdirSync(cwd).includes("all.shade.d.ts"));
  const checked = spawnSync(path.join(TOOLS, ".bin/tsc"), { cwd, encoding: "utf8" });
  assert.deepEqual([checked.stdout, checked.status], ["", 0]);
});
