import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { compile } from "typeshade-rs";
import { loadHot } from "typeshade-rs/hot";
import typeshade from "typeshade-rs/vite";
import { build, createServer } from "vite";
import { launch, noBrowser } from "./support/browser.js";
import { folderWith, PACKAGE, projectWith, until, write } from "./support/files.js";

const browser = noBrowser ? undefined : await launch({ webgpu: false });
after(() => browser?.close());

const SCALE = `"use typeshade";
import { factor } from "./lib/factor.shade.ts";
export function scale(x: f32): f32 { return x * factor(); }
@fragment export function paint(): vec4 { return vec4(1); }`;

/** @param {string} value */
const factor = (value) => ({ "lib/factor.shade.ts": `"use typeshade";\nexport function factor(): f32 {\n  return ${value};\n}` });

/** Serves an app, and opens its page. @param {import("node:test").TestContext} t @param {Record<string, string>} files */
async function serve(t, files) {
  const root = projectWith({ "index.html": `<script type="module" src="/main.js"></script><p></p>`, "scale.shade.ts": SCALE, ...files });
  /** @type {string[]} */
  const told = [];
  const server = await createServer({
    root,
    logLevel: "silent",
    plugins: [typeshade()],
    server: { host: "127.0.0.1", port: 0, fs: { allow: [root, PACKAGE] } },
  });
  server.config.logger.error = (message) => told.push(message);
  t.after(() => server.close());
  await server.listen();
  assert.ok(browser);
  const page = await browser.newPage();
  t.after(() => page.close());
  page.setDefaultTimeout(60_000);
  await page.goto(server.resolvedUrls?.local[0] ?? "");
  /** @param {string} text */
  const shows = async (text) => {
    await page.getByText(text, { exact: true }).waitFor();
    // An edit before the page has connected would never reach it.
    await until(() => server.ws.clients.size > 0);
  };
  return { root, page, shows, told };
}

test("an edit to an imported shader reaches an app that keeps running", { skip: noBrowser }, async (t) => {
  const { root, page, shows, told } = await serve(t, {
    ...factor("2"),
    "main.js": `import { scale } from "./scale.shade.ts";
      const held = scale;
      sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1;
      setInterval(async () => (document.querySelector("p").textContent = await held(10)), 20);`,
  });
  await shows("20");
  write(root, factor("3"));
  await shows("30");

  write(root, factor("missing"));
  const overlay = page.locator("vite-error-overlay");
  assert.match(await overlay.locator(".message").innerText(), /`missing` is not declared/);
  assert.match(await overlay.locator(".file").innerText(), /factor\.shade\.ts:3:10$/);
  assert.match(await overlay.locator(".frame").innerText(), /3 \|\s+return missing;/);
  write(root, factor("4"));
  await shows("40");
  assert.equal(await overlay.count(), 0);
  assert.equal(await page.evaluate("sessionStorage.loads"), "1");
  assert.deepEqual(told.filter((message) => !message.includes("missing")), []);
});

test("an app that called once starts again, also from a file that was missing", { skip: noBrowser }, async (t) => {
  const { root, page, shows } = await serve(t, {
    "main.js": `import { scale } from "./scale.shade.ts";
      document.querySelector("p").textContent = await scale(10);`,
  });
  assert.match(await page.locator("vite-error-overlay .file").innerText(), /scale\.shade\.ts:2:/);
  write(root, factor("5"));
  await shows("50");
  write(root, factor("6"));
  await shows("60");

  const declarations = path.join(root, "scale.shade.d.ts");
  write(root, { "scale.shade.ts": `${SCALE}\nexport function added(): f32 { return 1; }` });
  await until(() => readFileSync(declarations, "utf8").includes("added"));
  rmSync(path.join(root, "scale.shade.ts"));
  await until(() => !existsSync(declarations));
});

test("a worker imports a package's shader, when served and when built", { skip: noBrowser }, async (t) => {
  const { root, shows, told } = await serve(t, {
    "node_modules/maths/package.json": `{ "name": "maths", "version": "1.0.0" }`,
    "node_modules/maths/half.shade.ts": `"use typeshade"; export function half(n: i32): i32 { return i32(n / 2); }`,
    "worker.js": `import { half } from "maths/half.shade.ts"; half(14).then(postMessage);`,
    "main.js": `new Worker(new URL("worker.js", import.meta.url), { type: "module" })
      .onmessage = ({ data }) => (document.querySelector("p").textContent = data);`,
  });
  await shows("7");
  assert.deepEqual(told, []);
  await build({ root, logLevel: "silent", plugins: [typeshade()] });
  assert.ok(readdirSync(path.join(root, "dist/assets")).some((name) => name.startsWith("runtime_bg")));
  assert.deepEqual(readdirSync(path.join(root, "node_modules/maths")), ["half.shade.ts", "package.json"]);
});

test("a build fails at the shader's line", async () => {
  const root = folderWith({ "scale.shade.ts": SCALE, ...factor("missing") });
  const building = build({ root, logLevel: "silent", plugins: [typeshade()], build: { ssr: "scale.shade.ts" } });
  await assert.rejects(building, /factor\.shade\.ts:3:10[^]*`missing` is not declared/);
});

test("a configuration in CommonJS loads the plugin, which refuses a shader under another name", async () => {
  const root = projectWith({
    "package.json": "{}",
    "vite.config.ts": `import typeshade from "typeshade-rs/vite"; export default { plugins: [typeshade()] };`,
    "main.js": `// "use typeshade"\nexport * from "./half.ts";`,
    "half.ts": `/** Halves. */\n"use typeshade"; export function half(x: f32): f32 { return x / 2; }`,
  });
  await assert.rejects(build({ root, logLevel: "silent", build: { ssr: "main.js" } }), /rename it to `half\.shade\.ts`/);
});

test("a module runs under Vitest, whose `import.meta.hot` has no data", async () => {
  const { stored = "" } = compile(`"use typeshade"; export function one(): u32 { return 1; }`);
  assert.equal(await loadHot({ invalidate() {} }, "", stored).function("one")(), 1);
});

test("a module for Node exports each function, under any name", async () => {
  const root = projectWith({
    "a'`${b}.shade.ts": `"use typeshade";
      function program(xs: array<f32>): f32 { return xs[2]; }
      export { program, program as delete };`,
    "main.js": `export * from "./a'\`\${b}.shade.ts";`,
  });
  const plugins = [typeshade({ declarations: false })];
  await build({ root, logLevel: "silent", plugins, build: { ssr: "main.js" }, ssr: { external: ["typeshade-rs"] } });
  const built = await import(path.join(root, "dist/main.js"));
  assert.equal(await built.program([1, 2, 3]), 3);
  await assert.rejects(built.delete([1]), { kind: "trap", file: "a'`${b}.shade.ts", line: 2 });
});
