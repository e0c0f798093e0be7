import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { compile } from "typeshade-rs";
import { currentGeneration } from "../dist/instance.js";
import { golden, GOLDENS, LONG_CHAIN } from "./support/files.js";

const PAINT = `"use typeshade";
declare const tint: uniform<vec4>;
declare const out: storage<array<f32>, "read_write">;
@fragment export function paint(): vec4 { return tint; }
@compute([8]) export function fill() { out[0] = 1; }`;

test("the goldens get the WGSL and the GLSL that the native compiler wrote", () => {
  let compared = 0;
  for (const topic of ["examples", "scenes", "graphics"]) {
    for (const file of readdirSync(path.join(GOLDENS, topic)).filter((name) => name.endsWith(".shade.ts"))) {
      const stem = `${topic}/${file.replace(".shade.ts", "")}`;
      const { ok, wgsl, glsl = {} } = compile(golden(`${stem}.shade.ts`), { path: file });
      assert.ok(ok, stem);
      const outputs = [["wgsl", wgsl], ...Object.entries(glsl).map(([entry, { text }]) => [`${entry}.glsl`, text])];
      for (const [ending, text] of outputs.filter(([it]) => existsSync(path.join(GOLDENS, `${stem}.${it}`)))) {
        assert.equal(text, golden(`${stem}.${ending}`), `${stem}.${ending}`);
        compared++;
      }
    }
  }
  assert.ok(compared > 20);
});

test("outputs are right even after another program is compiled", () => {
  const first = compile(PAINT);
  const second = compile(golden("examples/heat.shade.ts"));
  assert.ok(first.ok && second.ok);
  assert.deepEqual(first.reflection.entries.map(({ name, stage }) => `${stage} ${name}`), ["fragment paint", "compute fill"]);
  assert.match(second.kernels[0]?.loops[0]?.parallel?.shader.wgsl ?? "", /@compute/);
  assert.deepEqual(first.glsl["paint"]?.uniformBlocks.map(({ binding }) => binding), ["tint"]);
  assert.equal(first.glslRefusals["fill"]?.code, "TS8015");
  assert.deepEqual(structuredClone(first).reflection, first.reflection);
});

test("an error has its place and remedy, with any ends of lines and any script", () => {
  const source = `"use typeshade";\nexport function f(길이: f32): f32 {\n  return 길이 + y;\n}`;
  for (const text of [source, `\uFEFF${source.replaceAll("\n", "\r\n")}`]) {
    const { ok, wgsl, diagnostics } = compile(text, { path: "f.shade.ts" });
    assert.deepEqual([ok, wgsl], [false, undefined]);
    assert.deepEqual(diagnostics.map(({ file, line, column, message }) => [file, line, column, message]), [
      ["f.shade.ts", 3, 15, "`y` is not declared"],
    ]);
    assert.match(diagnostics[0]?.rendered ?? "", /f\.shade\.ts:3:15/);
  }
});

test("imports come from the files given, packages included", () => {
  const source = `"use typeshade";
    import { SCALE } from "./lib/units"; import { twice } from "maths";
    export function f(x: f32): f32 { return twice(x) * SCALE; }`;
  const files = {
    "lib/units.ts": `"use typeshade"; export const SCALE = 7.5;`,
    "node_modules/maths/package.json": `{ "name": "maths", "exports": "./twice.ts" }`,
    "node_modules/maths/twice.ts": `"use typeshade"; export function twice(x: f32): f32 { return x + x; }`,
  };
  assert.match(compile(source, { files }).wgsl ?? "", /7\.5[^]*fn twice|fn twice[^]*7\.5/);
  assert.equal(compile(source).diagnostics[0]?.line, 2);
});

test("options reach the compiler, and wrong calls say what is wrong", () => {
  const logs = `"use typeshade"; @compute([1]) export function f() { console.log(1); }`;
  assert.equal(compile(logs).reflection?.bindings.length, 0);
  assert.equal(compile(logs, { console: "gpu" }).reflection?.bindings[0]?.name, "_console");
  const generation = currentGeneration();
  // @ts-expect-error
  assert.throws(() => compile(logs, { exat: true }), /unknown field `exat`, expected one of .*`exact`/);
  // @ts-expect-error
  assert.throws(() => compile(Buffer.from(logs)), /the source must be a string/);
  assert.ok(compile(logs).ok);
  assert.equal(currentGeneration(), generation, "the compiler was started afresh");
});

test("a program that fills the engine's stack is refused, and the compiler goes on", () => {
  const earlier = compile(PAINT);
  const [refusal] = compile(LONG_CHAIN).diagnostics;
  assert.equal(refusal?.code, "TS8101");
  assert.match(refusal.message, /stack/);
  assert.equal(compile(PAINT).wgsl, earlier.wgsl);
  assert.equal(earlier.reflection?.bindings.length, 2);
});
