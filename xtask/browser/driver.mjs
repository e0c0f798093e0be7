// @ts-check
// Reads a JSON list of requests on standard input, answers each in headless Chromium, and prints
// the list of replies. `cargo xtask browser` writes the requests and judges the replies.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { availableParallelism } from "node:os";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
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

/** A browser keeps the code of every shader, so it is replaced after so many. */
const BATCH = 200;
const PATIENCE_SECONDS = 90;

/** @type {import("./page.mjs").Reply[]} */
const replies = [];
let taken = 0;

/** Answers requests that no other browser has taken, until one fails in a way that may have broken this one. */
async function answerBatch() {
  const browser = await chromium.launchServer({ executablePath: process.argv[2], args: SOFTWARE_GPU, host: "127.0.0.1" });
  try {
    const page = await (await chromium.connect(browser.wsEndpoint())).newPage();
    page.on("pageerror", (error) => console.error(error.message));
    await page.goto(`http://127.0.0.1:${port}/`);
    await page.waitForFunction("globalThis.answer");
    for (let left = BATCH; left > 0 && taken < requests.length; left--) {
      const at = taken++;
      const reply = page.evaluate((one) => /** @type {any} */ (globalThis).answer(one), requests[at]);
      const late = setTimeout(1000 * PATIENCE_SECONDS, undefined, { ref: false });
      const answered = await Promise.race([reply, late]).catch((error) => console.error(String(error)));
      replies[at] = answered ?? { errors: [`the browser failed, or gave no answer in ${PATIENCE_SECONDS} s`] };
      if (!answered) return;
    }
  } finally {
    await browser.kill();
  }
}

async function answerRest() {
  while (taken < requests.length) await answerBatch();
}

try {
  await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, answerRest));
  process.stdout.write(JSON.stringify(replies));
} finally {
  server.close();
}
