// @ts-check
// Times one compiler on one source, from its text to WGSL, in this new process.
// `cargo xtask bench node-compile` writes the request to standard input and judges the reply.

import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

/** Long enough for the engine to optimise either compiler. */
const LEAST_MILLISECONDS = 5000;
const LEAST_RUNS = 6;

const request = /** @type {{ ours?: string, source: string }} */ (await json(process.stdin));

/** @param {string} entry The path of the package's main file. */
async function typeshade(entry) {
  const { compile } = await import(pathToFileURL(entry).href);
  return (/** @type {string} */ source) => {
    const { wgsl, diagnostics } = compile(source);
    if (wgsl === undefined) throw new Error(diagnostics[0].rendered);
    return { wgsl };
  };
}

/** Its bundler plugin rewrites the source; the result is run to define the functions, which are then resolved. */
async function typegpu() {
  const { tgpu, d, std } = await import("typegpu");
  const { default: rollup } = await import("unplugin-typegpu/rollup");
  const { transform } = /** @type {any} */ (rollup({}));
  return (/** @type {string} */ source) => {
    const { code } = (transform.handler ?? transform).call({}, source, "/main.js");
    const transformed = performance.now();
    const main = new Function("tgpu", "d", "std", `${code.replace(/^import .*$/m, "")}\nreturn main;`)(tgpu, d, std);
    return { wgsl: tgpu.resolve([main]), transformed };
  };
}

const loading = performance.now();
/** @type {(source: string) => { wgsl: string, transformed?: number }} */
const compile = await (request.ours ? typeshade(request.ours) : typegpu());
const load = performance.now() - loading;

const [whole, afterTransform] = /** @type {[number[], number[]]} */ ([[], []]);
let wgsl = "";
const end = performance.now() + LEAST_MILLISECONDS;
for (let run = 0; run < LEAST_RUNS || performance.now() < end; run++) {
  // The engine would otherwise find the source in its cache of compiled scripts.
  const source = `${request.source}\n// ${run}\n`;
  const start = performance.now();
  const made = compile(source);
  const done = performance.now();
  whole.push(done - start);
  afterTransform.push(done - (made.transformed ?? start));
  wgsl = made.wgsl;
}
console.log(JSON.stringify({ load, whole, afterTransform, wgsl }));
