// The package as a user gets it: packed, and installed into a new project outside the checkout.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { before, test } from "node:test";
import { launch, noBrowser, pixelsOf } from "./support/browser.js";
import { folderWith, golden, LONG_CHAIN, PACKAGE, write } from "./support/files.js";

const tarball = process.env["TYPESHADE_TARBALL"];
assert.ok(tarball, "name the tarball in TYPESHADE_TARBALL, as `cargo xtask npm --test` does");

const app = folderWith({
  "src/heat.shade.ts": golden("examples/heat.shade.ts"),
  "src/cube.shade.ts": golden("scenes/cube.shade.ts"),
  "src/cube.json": golden("scenes/cube.json"),
});

/** Gives what it printed. @param {string} command @param {string[]} args */
function run(command, ...args) {
  // The variables of the npm that runs these tests would point the app's at our workspace.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry)|^NODE_TEST/.test(name)));
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: app, env, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

before(() => {
  cpSync(path.join(PACKAGE, "test/app"), app, { recursive: true });
  const { vite, typescript } = JSON.parse(readFileSync(path.join(PACKAGE, "../package.json"), "utf8")).devDependencies;
  run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", tarball, `vite@${vite}`, `typescript@${typescript}`);
  run("npm", "run", "build");
});

/** Opens the app through its own Vite. @param {import("node:test").TestContext} t @param {string} how @param {boolean} webgpu */
async function open(t, how, webgpu) {
  const vite = await import(path.join(app, "node_modules/vite/dist/node/index.js"));
  const address = { host: "127.0.0.1", port: 0 };
  const server = await vite[how]({ root: app, logLevel: "warn", server: address, preview: address });
  t.after(() => server.close());
  await server.listen?.();
  const browser = await launch({ webgpu });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  /** @type {string[]} */
  const logs = [];
  page.on("console", (message) => logs.push(message.text()));
  const failure = new Promise((_, reject) => page.on("pageerror", reject));
  await page.goto(server.resolvedUrls.local[0]);
  const output = await Promise.race([page.locator("output:not(:empty)").innerText(), failure]);
  return { page, logs, output: JSON.parse(output) };
}

test("npx runs the command", () => {
  assert.equal(run("npx", "--no", "typeshade-rs", "build", "src/cube.shade.ts"), golden("scenes/cube.wgsl"));
});

test("the package has its licence, and nothing of the machine that built it", () => {
  const installed = path.join(app, "node_modules/typeshade-rs");
  assert.match(readFileSync(path.join(installed, "LICENSE"), "utf8"), /MIT/);
  for (const module of ["compiler", "runtime"]) {
    const contents = readFileSync(path.join(installed, `wasm/${module}_bg.wasm`));
    for (const own of [path.join(homedir(), ".cargo"), path.join(PACKAGE, "../../../crates"), "registry/src/"]) {
      assert.ok(!contents.includes(own), `the ${module} holds ${own}`);
    }
  }
});

test("the built app has the runtime, and neither the parser nor the source", () => {
  const assets = path.join(app, "dist/assets");
  const modules = readdirSync(assets).filter((name) => name.endsWith(".wasm"));
  assert.deepEqual(modules.map((name) => name.split("_")[0]), ["runtime"]);
  const parser = /oxc_parser|Unterminated string/;
  assert.match(readFileSync(path.join(PACKAGE, "wasm/compiler_bg.wasm"), "latin1"), parser);
  for (const name of readdirSync(assets)) {
    const contents = readFileSync(path.join(assets, name), "latin1");
    assert.ok(!parser.test(contents) && !contents.includes("insulated ends") && !contents.includes(path.basename(app)), name);
  }
});

for (const webgpu of [true, false]) {
  test(`the built app runs a kernel and draws a cube ${webgpu ? "with" : "without"} WebGPU`, { skip: noBrowser }, async (t) => {
    const { page, logs, output } = await open(t, "preview", webgpu);
    assert.deepEqual(output, { tier: webgpu ? "gpu" : "cpu", hottest: 60, next: [20, 40, 60, 40, 20] });
    assert.ok(logs.some((log) => /still hot at 2 60/.test(log) && log.includes("heat.shade.ts:18")), logs.join("\n"));

    const pixels = await pixelsOf(page.locator("canvas"));
    assert.equal(pixels[0], "0,0,255");
    // A flat red face has one shade, and three faces show.
    const reds = pixels.filter((pixel) => pixel.endsWith(",0,0"));
    const faces = [...new Set(reds)].filter((shade) => reds.filter((pixel) => pixel === shade).length > 200);
    assert.equal(faces.length, 3);
  });
}

test("the dev server runs the app, and the compiler in the browser", { skip: noBrowser }, async (t) => {
  write(app, { "src/late.ts": `export { compile } from "typeshade-rs";` });
  const { page, output } = await open(t, "createServer", false);
  assert.equal(output.hottest, 60);
  const sources = JSON.stringify([LONG_CHAIN, golden("scenes/cube.shade.ts")]);
  const compiled = await page.evaluate(`import("/src/late.ts").then(({ compile }) =>
    ${sources}.map((source) => compile(source)).map(({ wgsl, diagnostics }) => wgsl ?? diagnostics[0].code))`);
  assert.deepEqual(compiled, ["TS8101", golden("scenes/cube.wgsl")]);
});
