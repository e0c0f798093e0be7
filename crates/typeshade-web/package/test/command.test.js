import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { existsSync, linkSync, lstatSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { folderWith, golden, LONG_CHAIN, PACKAGE, until, write } from "./support/files.js";

const BIN = path.join(PACKAGE, "bin.js");
const RING = golden("examples/ring-at-sunset.shade.ts");
const BROKEN = `"use typeshade";\nexport function f(): f32 { return y; }`;

/** @param {string} cwd @param {string[]} args */
const run = (cwd, ...args) => spawnSync(process.execPath, [BIN, ...args], { cwd, encoding: "utf8" });
/** @param {string[]} steps */
const read = (...steps) => readFileSync(path.join(...steps), "utf8");

test("check has the native command's reports and statuses", () => {
  const folder = folderWith({ "deep.shade.ts": LONG_CHAIN, "bad.shade.ts": BROKEN, "binary.shade.ts": Uint8Array.of(255) });
  assert.equal(run(folder, "check", "deep.shade.ts").status, 0);
  const json = run(folder, "check", "bad.shade.ts", "--format", "json");
  assert.deepEqual([json.status, JSON.parse(json.stdout).diagnostics[0].line], [1, 2]);
  const several = run(folder, "check", "bad.shade.ts", "gone.shade.ts", "binary.shade.ts");
  assert.equal(several.status, 2);
  assert.match(several.stderr, /cannot read `gone.shade.ts`[^]*`binary.shade.ts`.*UTF-8[^]*bad.shade.ts:2:35/);
  assert.match(run(folder, "check", ".").stderr, /cannot read `.`: it is a folder/);
  const wrong = run(folder, "chek");
  assert.equal(wrong.status, 2);
  assert.match(wrong.stderr, /similar subcommand.*'check'/);
  assert.match(run(folder, "explain", "TS9").stderr, /`typeshade-rs explain` lists them/);
});

test("build prints or writes an output, and loses no file", () => {
  const folder = folderWith({ "ring.shade.ts": RING, "bad.shade.ts": BROKEN });
  const wgsl = golden("examples/ring-at-sunset.wgsl");
  assert.equal(run(folder, "build", "ring.shade.ts", "--target", "glsl").stdout, golden("examples/ring-at-sunset.fs.glsl"));

  symlinkSync("real.wgsl", path.join(folder, "link.wgsl"));
  assert.equal(run(folder, "build", "ring.shade.ts", "-o", "link.wgsl").status, 0);
  assert.equal(run(folder, "build", "bad.shade.ts", "-o", "link.wgsl").status, 1);
  assert.equal(read(folder, "real.wgsl"), wgsl);
  assert.ok(lstatSync(path.join(folder, "link.wgsl")).isSymbolicLink());

  assert.match(run(folder, "build", "ring.shade.ts", "-o", "out/a.wgsl").stderr, /`out\/a.wgsl`: its folder does not exist/);
  linkSync(path.join(folder, "ring.shade.ts"), path.join(folder, "alias"));
  assert.match(run(folder, "build", "ring.shade.ts", "-o", "alias").stderr, /would destroy the input/);
  assert.equal(read(folder, "alias"), RING);
  assert.match(run(folder, "build", "ring.shade.ts", "--target", "spirv").stderr, /only the native/);
});

test("build --watch follows an import that does not exist yet", async (t) => {
  const source = `"use typeshade"; import { K } from "./lib/k"; export function f(): f32 { return K; }`;
  const cwd = folderWith({ "f.shade.ts": source });
  const watcher = spawn(process.execPath, [BIN, "build", "f.shade.ts", "-o", "f.wgsl", "--watch"], { cwd });
  t.after(() => watcher.kill());
  let told = "";
  watcher.stderr.on("data", (chunk) => (told += chunk));
  await until(() => told.includes("could not build"));
  write(cwd, { "lib/k.ts": `"use typeshade"; export const K = 6.25;` });
  await until(() => told.includes("built f.shade.ts"));
  assert.match(read(cwd, "f.wgsl"), /6\.25/);
});

test("sync writes and removes only its own declarations", () => {
  const mine = "export const mine: number;\n";
  const folder = folderWith({
    "src/ring.shade.ts": RING,
    "src/orphan.shade.d.ts": mine,
    "node_modules/other/bad.shade.ts": BROKEN,
  });
  assert.equal(run(folder, "sync", "src/ring.shade.ts").status, 0);
  assert.ok(existsSync(path.join(folder, "src/ring.shade.d.ts")));
  assert.equal(run(folder, "sync").status, 0);
  assert.match(read(folder, "src/ring.shade.d.ts"), /export declare const fs/);

  rmSync(path.join(folder, "src/ring.shade.ts"));
  write(folder, { "src/orphan.shade.ts": RING });
  const refused = run(folder, "sync");
  assert.deepEqual([refused.status, existsSync(path.join(folder, "src/ring.shade.d.ts"))], [2, false]);
  assert.match(refused.stderr, /`src\/orphan.shade.d.ts` was not generated/);
  assert.equal(read(folder, "src/orphan.shade.d.ts"), mine);
});
