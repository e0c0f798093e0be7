import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { build, preview } from "vite";
import { launch, noBrowser, pixelsOf } from "../../package/test/support/browser.js";
import { folderWith, golden } from "../../package/test/support/files.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const config = { root, logLevel: /** @type {const} */ ("error"), build: { outDir: folderWith({}) } };
await build(config);
const server = await preview({ ...config, preview: { host: "127.0.0.1", port: 0 } });
const browser = noBrowser ? undefined : await launch();
after(() => Promise.all([server.close(), browser?.close()]));

/** @param {string} body */
const program = (body) => `"use typeshade"; // 🌊\nexport function f(n: u32): u32 { ${body} }`;

/** @param {import("node:test").TestContext} t */
async function open(t, address = server.resolvedUrls?.local[0] ?? "", viewport = { width: 1280, height: 800 }) {
  assert.ok(browser);
  const page = await browser.newPage({ viewport });
  t.after(() => page.close());
  page.setDefaultTimeout(60_000);
  await page.goto(address);
  /** @param {string} name @param {string} text */
  const type = async (name, text) => {
    await page.getByRole("tab", { name }).click();
    await page.getByRole("textbox", { name }).press("ControlOrMeta+a");
    await page.keyboard.insertText(text);
  };
  /** @param {string} selector @param {string | RegExp} hasText */
  const shows = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  return { page, type, shows };
}

test("the examples give pictures, results, logs and shader text", { skip: noBrowser }, async (t) => {
  const { page, shows } = await open(t);
  await page.selectOption("#example", "heat");
  await shows("#status", "on WebGPU");
  await shows("#values", /return60.*next\[20, 40, 60, 40, 20\]/);
  await shows("#logs .warn", "still hot at 2 60");
  await shows(".hint.parallel", /./);
  await page.getByRole("tab", { name: "WGSL" }).click();
  await shows("#wgsl", "The loop on line 14 of diffuse");

  await page.selectOption("#example", "boids");
  await page.getByRole("tab", { name: "GLSL" }).click();
  await shows("#glsl", golden("scenes/boids.paint.glsl").split("\n")[0] ?? "");
  await page.getByRole("tab", { name: "Result" }).click();
  await page.locator("#picture").waitFor();
  assert.ok(new Set(await pixelsOf(page.locator("#picture"))).size > 500);
});

test("a browser with WebGPU that cannot suspend WebAssembly gets the CPU", { skip: noBrowser }, async (t) => {
  const { page, shows } = await open(t, "about:blank");
  await page.context().route("**/runner.worker*.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `delete WebAssembly.Suspending;${await response.text()}` });
  });
  await page.goto(server.resolvedUrls?.local[0] ?? "");
  await page.selectOption("#example", "heat");
  await shows("#values", "return60");
  await shows("#status", "on the CPU");
  assert.deepEqual(await page.locator("#tier option").allTextContents(), ["CPU"]);
});

test("the editor answers, a loop without end is stopped, and a link holds the program", { skip: noBrowser }, async (t) => {
  const { page, type, shows } = await open(t);
  await type("Source", program("return n * 7;"));
  await shows("#values", "return14");
  await shows("#logs", "does not take these from the Inputs tab: frame");
  await shows("#logs", '{"inputs":{"n":2}}');
  await type("Inputs", `{ "inputs": { "n": 6 } }`);
  await type("Source", program("return missing;"));
  await shows(".cm-lintRange-error", /^missing$/);
  await shows("#failure", "main.shade.ts:2:41");

  await type("Source", program("let k = n; while (k != 1) k = (k + 2) & 14; return k;"));
  await shows("#status", "Running");
  await page.locator("#source .name-function").first().hover();
  await shows(".note", "f(n: u32): u32");

  await type("Source", program(`console.log("<b>", n); return n * 7;`));
  await shows("#values", "return42");
  await shows("#logs", "<b> 6");
  await page.getByRole("button", { name: "Copy link" }).click();
  await shows("#share", /Copied|address/);
  const link = page.url();
  await page.getByRole("textbox", { name: "Source" }).pressSequentially(" function g() { smoothst");
  await shows(".cm-completionLabel", "smoothstep");

  const phone = await open(t, link, { width: 360, height: 740 });
  await phone.shows("#values", "return42");
  assert.equal(await phone.page.evaluate(() => document.documentElement.scrollWidth), 360);
  await phone.page.goto(link.slice(0, -8));
  await phone.shows("#failure", "This link is damaged");
});
