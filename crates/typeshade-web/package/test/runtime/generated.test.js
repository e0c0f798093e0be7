// The fuzzer's programs, whose control flow is wilder than any golden's, as WebAssembly.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { compile } from "typeshade-rs";
import { createDevice, load } from "typeshade-rs/runtime";

const file = process.env["TYPESHADE_PROGRAMS"];
assert.ok(file, "name the programs' file in TYPESHADE_PROGRAMS, as `cargo xtask npm --test` does");
/** @type {{ source: string, input: object, workgroups: number[] | null }[]} */
const cases = JSON.parse(readFileSync(file, "utf8"));

test("generated programs do as on the oracle", async (context) => {
  let finished = 0;
  for (const [seed, { source, input, workgroups }] of cases.entries()) {
    const { stored } = compile(source);
    if (stored === undefined) continue;
    const program = load(stored);
    /** @param {import("typeshade-rs/runtime").Tier} tier */
    const observe = async (tier) => {
      /** @type {string[]} */
      const logs = [];
      const device = await createDevice({ tier, onLog: ({ text }) => logs.push(text) });
      return program.run("main", input, { device, workgroups: workgroups ?? undefined }).then(
        ({ result, outputs, lengths }) => ({ result, outputs, lengths, logs }),
        ({ kind, message }) => (kind === "trap" ? { trap: message, logs } : assert.fail(`seed ${seed}: ${message}`)),
      );
    };
    const expected = await observe("oracle");
    assert.deepEqual({ seed, ...(await observe("cpu")) }, { seed, ...expected });
    if (!("trap" in expected)) finished++;
    program.destroy();
  }
  context.diagnostic(`${finished} of ${cases.length} ran to their end`);
  assert.ok(2 * finished > cases.length);
});
