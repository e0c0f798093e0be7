// Runs a piece of a test in Node, or in a page of Chromium, and brings back what it gives.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { compile } from "typeshade-rs";
import * as runtime from "typeshade-rs/runtime";
import { launch, noBrowser } from "../support/browser.js";

/**
 * @typedef {typeof runtime & {
 *   device: runtime.Device, logs: runtime.Log[], program: runtime.Program, shader: any, data: any
 * }} Context `shader` has a function for each export, and `logs` those of `device`.
 * @typedef {(context: Context) => Promise<any>} Piece It may be sent to a page, so it uses nothing around it.
 * @typedef {{ stored: string, data?: unknown, tier?: runtime.Tier, hasDevice?: boolean }} Request
 * @typedef {{ run(stored: string, piece: Piece, data?: unknown): Promise<any>, close(): Promise<void> }} Place
 */

const PACKAGE = new URL("../../", import.meta.url);
const PAGE = `<script type="importmap">{ "imports": { "#read-module": "/dist/read-module.js" } }</script>`;

/** @param {string} source @param {import("typeshade-rs").CompileOptions} [options] */
export function store(source, options) {
  const compiled = compile(source, options);
  if (!compiled.ok) throw new Error(JSON.stringify(compiled.diagnostics));
  return compiled.stored;
}

/** @param {typeof runtime} api @param {Piece} piece @param {Request} request */
async function runPiece(api, piece, { stored, data, tier, hasDevice = true }) {
  /** @type {runtime.Log[]} */
  const logs = [];
  const device = /** @type {runtime.Device} */ (hasDevice ? await api.createDevice({ tier, onLog: (log) => logs.push(log) }) : {});
  const program = api.load(stored);
  const shader = new Proxy({}, { get: (_, name) => program.function(String(name)) });
  try {
    return await piece({ ...api, device, logs, program, shader, data });
  } finally {
    program.destroy();
    device.gpu?.destroy();
  }
}

/** @param {runtime.Tier} tier @returns {Promise<Place>} */
async function inNode(tier) {
  return { run: (stored, piece, data) => runPiece(runtime, piece, { stored, data, tier }), close: async () => {} };
}

/** @param {{ tier?: runtime.Tier, hasDevice?: boolean, webgpu?: boolean, prelude?: string }} how @returns {Promise<Place>} */
export async function inChromium({ tier, hasDevice, webgpu = true, prelude = "" }) {
  const server = createServer(async ({ url = "" }, response) => {
    const isFile = /^\/(dist|wasm)\/[\w/-]+\.(js|wasm)$/.test(url);
    const type = url.endsWith(".wasm") ? "application/wasm" : "text/javascript";
    response.setHeader("content-type", isFile ? type : "text/html");
    response.end(isFile ? await readFile(new URL(`.${url}`, PACKAGE)) : PAGE);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  server.unref();
  const browser = await launch({ webgpu });
  const page = await browser.newPage();
  await page.addInitScript(prelude);
  await page.goto(`http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`);
  return {
    async run(stored, piece, data) {
      const request = JSON.stringify(JSON.stringify({ stored, data, tier, hasDevice }));
      return page.evaluate(`import("/dist/runtime/index.js").then((api) => (${runPiece})(api, ${piece}, JSON.parse(${request})))`);
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Each tier, with where it is tested. */
export const PLACES = [
  { name: "the oracle in Node", tier: "oracle", skip: false, open: () => inNode("oracle") },
  { name: "WebAssembly in Node", tier: "cpu", skip: false, open: () => inNode("cpu") },
  { name: "WebGPU in Chromium", tier: "gpu", skip: noBrowser, open: () => inChromium({ tier: "gpu" }) },
];

/** Unlike Node 20, it has relaxed SIMD, whose `madd` the generated code then uses. */
export const CPU_IN_CHROMIUM = { name: "WebAssembly in Chromium", tier: "cpu", skip: noBrowser, open: () => inChromium({ tier: "cpu", webgpu: false }) };

/** Whether the slowest tests are cut short, for CI. */
export const isQuick = process.env["TYPESHADE_QUICK"] !== undefined;
