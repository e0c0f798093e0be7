// Every run of every golden, through the functions that an application would call.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { CPU_IN_CHROMIUM, PLACES, isQuick, store } from "./places.js";

const GOLDENS = fileURLToPath(new URL("../../../../../goldens", import.meta.url));
const all = readdirSync(GOLDENS, { recursive: true, encoding: "utf8" }).map((file) => file.replaceAll(path.sep, "/")).toSorted();
const read = (/** @type {string} */ file) => readFileSync(path.join(GOLDENS, file), "utf8");

/** Replaces each `{"$cycle": [...], "length": N}` by the list that it stands for. @param {string} _ @param {any} value */
function expand(_, value) {
  return value?.$cycle ? Array.from({ length: value.length }, (__, at) => value.$cycle[at % value.$cycle.length]) : value;
}

const cases = all
  .filter((file) => file.endsWith(".case.json") && file.includes(process.env["GOLDEN"] ?? ""))
  .map((file) => ({ source: file.replace(".case.json", ".shade.ts"), runs: /** @type {any[]} */ (JSON.parse(read(file), expand).runs ?? []) }))
  .filter(({ runs }) => runs.length > 0);

/** @type {Map<string, string>} */
const compiled = new Map();

/** @param {string} source */
function storedOf(source) {
  if (!compiled.has(source)) {
    const text = read(source);
    const neighbours = /\bfrom "\./.test(text) ? all.filter((file) => file.endsWith(".ts")) : [];
    compiled.set(source, store(text, { path: source, files: Object.fromEntries(neighbours.map((file) => [file, read(file)])) }));
  }
  return /** @type {string} */ (compiled.get(source));
}

/** Makes each run with lists, objects and resident zeros, and reports it as the command line would. @type {import("./places.js").Piece} */
async function play({ data, program, shader, device, logs }) {
  const exports = await program.describe();
  const reports = [];
  for (const { entry, input, workgroups, loops } of JSON.parse(data)) {
    const { kind, inputs } = /** @type {(typeof exports)[number]} */ (exports.find(({ name }) => name === entry));
    /** @type {any} */
    const report = { outputs: input };
    try {
      if (loops) report.loops = (await program.run(entry, input, { workgroups }).catch(() => undefined))?.loops;
      logs.length = 0;
      const given = { ...input };
      for (const { name, pushed } of inputs) {
        if (input[name]?.zeros !== undefined) given[name] = input[name] = device.zeros(input[name].zeros);
        if (pushed && name in input) given[name] = { list: input[name], length: 0 };
      }
      const positional = inputs.filter((own) => own.kind === "parameter" || own.kind === "builtin");
      const parameters = [...new Set(positional.map(({ name }) => String(name.split(".")[0])))];
      const bindings = Object.fromEntries(Object.entries(given).filter(([name]) => !parameters.includes(name) || inputs.filter((own) => own.name === name).length > 1));
      const args = kind === "compute" ? [workgroups ?? 1] : parameters.map((name) => given[name]);
      const value = await shader[entry](...args, bindings);
      report.result = inputs.some(({ pushed }) => pushed) ? value.result : value;
      for (const [name, own] of Object.entries(input)) input[name] = own?.device ? await own.read() : (bindings[name] ?? own);
    } catch (error) {
      const { kind: why, message, line, column } = /** @type {import("typeshade-rs/runtime").ShaderError} */ (error);
      Object.assign(report, { outputs: undefined }, why === "trap" ? { trap: { message, line, column } } : { error: String(error) });
    }
    report.console = logs.splice(0).map(({ method, values, line, column, invocation }) => ({ method, args: values, span: { line, column }, invocation }));
    reports.push(report);
  }
  return JSON.stringify(reports, (_, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) return String(value);
    return ArrayBuffer.isView(value) ? Array.from(/** @type {Float32Array} */ (value)) : (value ?? null);
  });
}

/**
 * The first difference. An expected object names only the keys that matter.
 * @param {any} want @param {any} got @param {number} tolerance @returns {string | undefined}
 */
function mismatch(want, got, tolerance) {
  if (typeof want === "object" && want !== null && typeof got === "object" && got !== null && (!Array.isArray(want) || want.length === got.length)) {
    for (const [key, part] of Object.entries(want)) {
      const fault = mismatch(part, got[key] ?? null, tolerance);
      if (fault !== undefined) return `.${key}${fault}`;
    }
    return undefined;
  }
  // A float is written with the digits that tell it apart as an `f32`.
  const isNear = () => Math.abs(want - got) <= tolerance * Math.max(Math.abs(want), Math.abs(got), 1) || Math.fround(want) === got;
  const isSame = want === got || (typeof want === "number" && typeof got === "number" && isNear());
  return isSame ? undefined : `: ${JSON.stringify(got).slice(0, 80)}, expected ${JSON.stringify(want).slice(0, 80)}`;
}

/** @param {any} run @param {any} report */
function faultOf({ result, outputs, console, loops, trap, tolerance = 0 }, report) {
  if (report.error) return `: ${report.error}`;
  if (Boolean(trap) !== Boolean(report.trap)) return `: trap ${JSON.stringify(report.trap)}`;
  // An error's message also has the place and the array.
  const { message = "", ...place } = trap ?? {};
  if (!message.split(", ").every((/** @type {string} */ part) => (report.trap?.message ?? "").includes(part))) return `: ${report.trap.message}, expected ${message}`;
  return mismatch(JSON.parse(JSON.stringify({ result, outputs, console, loops, trap: trap && place })), report, tolerance);
}

for (const { name, tier, skip, open } of [...PLACES, CPU_IN_CHROMIUM]) {
  test(`the runs of the goldens pass on ${name}`, { skip }, async (context) => {
    const place = await open();
    context.after(() => place.close());
    const faults = [];
    let count = 0;
    // SwiftShader compiles slowly, and the native tests give it the same WGSL of every golden.
    const step = isQuick && tier === "gpu" ? 5 : 1;
    for (const { source, runs } of cases.filter((_, at) => at % step === 0)) {
      const own = runs.filter(({ tiers }) => tiers?.includes(tier) ?? true);
      if (own.length === 0) continue;
      // As text that keeps the sign of a zero.
      const sent = JSON.stringify(own, (_, value) => (Object.is(value, -0) ? "(-0)" : value)).replaceAll('"(-0)"', "-0");
      const reports = JSON.parse(await place.run(storedOf(source), play, sent));
      for (const [at, run] of own.entries()) {
        const fault = faultOf(run, reports[at]);
        if (fault !== undefined) faults.push(`${source}, ${run.entry}${fault}`);
      }
      count += own.length;
    }
    context.diagnostic(`${count} runs`);
    assert.ok(count > 0, "no golden has a run");
    assert.equal(faults.length, 0, `${faults.length} of ${count} runs fail:\n${faults.join("\n")}`);
  });
}
