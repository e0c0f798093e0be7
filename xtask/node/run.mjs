// Runs TypeShade programs as plain TypeScript: one JSON request a line in, one answer a line out.
import readline from 'node:readline';
import ts from 'typescript';

/** @typedef {{ source: string, entry: string, input: Record<string, unknown> }} Request */

/** What TypeShade predeclares, as far as generated programs use it. */
const PREDECLARED = {
  i32: (/** @type {number} */ x) => x | 0,
  f32: Math.fround,
  abs: Math.abs,
  min: Math.min,
  max: Math.max,
  round: Math.round,
  atan: Math.atan2,
};

/** @param {Request} request */
function run({ source, entry, input }) {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.CommonJS, useDefineForClassFields: false };
  /** @type {Record<string, Function>} */
  const exports = {};
  /** @type {unknown[]} */
  const events = [];
  const log = (/** @type {unknown[]} */ ...args) => events.push(args);
  const scope = { ...PREDECLARED, exports, console: { log } };
  new Function(...Object.keys(scope), ts.transpileModule(source, { compilerOptions }).outputText)(...Object.values(scope));
  return { result: exports[entry](...Object.values(input)), outputs: input, events };
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify(run(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
