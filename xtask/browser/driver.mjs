// @ts-check
// Reads a JSON list of requests on standard input, answers each in headless Chromium, and prints
// the list of replies. `cargo xtask browser` writes the requests and judges the replies.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { chromium } from "playwright-core";

const SOFTWARE_GPU = [
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-unsafe-swiftshader",
  "--use-angle=swiftshader",
  // On a busy machine, compiling one shader can outlast the watchdog.
  "--disable-gpu-watchdog",
];

const requests = /** @type {import("./page.mjs").Request[]} */ (await json(process.stdin));
const script = await readFile(new URL("page.mjs", import.meta.url), "utf8");

// WebGPU needs a secure context, which a page on the loopback address is.
const server = createServer((_, response) => {
  response.setHeader("content-type", "text/html; charset=utf-8");
  response.end(`<script type="module">${script}</script>`);
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

/** A browser keeps the code of every shader, so each batch gets a new one.
 * @param {import("./page.mjs").Request[]} batch @returns {Promise<import("./page.mjs").Reply[]>} */
async function answerAll(batch) {
  const browser = await chromium.launch({ executablePath: process.argv[2], args: SOFTWARE_GPU });
  try {
    const page = await browser.newPage();
    page.on("pageerror", (error) => console.error(error.message));
    await page.goto(`http://127.0.0.1:${port}/`);
    await page.waitForFunction("globalThis.answer");
    const replies = [];
    for (const request of batch) {
      const reply = page.evaluate((one) => /** @type {any} */ (globalThis).answer(one), request);
      replies.push(await reply.catch((error) => ({ errors: [String(error)] })));
    }
    return replies;
  } finally {
    await browser.close();
  }
}

const BATCH = 200;
try {
  const replies = [];
  for (let first = 0; first < requests.length; first += BATCH) {
    replies.push(...(await answerAll(requests.slice(first, first + BATCH))));
  }
  process.stdout.write(JSON.stringify(replies));
} finally {
  server.close();
}
