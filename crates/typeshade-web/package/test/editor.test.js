import assert from "node:assert/strict";
import { test } from "node:test";
import { completions, highlights, hints, hover, problems, signatures } from "typeshade-rs/editor";

// Bytes, characters and UTF-16 units all differ after the comment.
const SOURCE = `"use typeshade"; // 🌊 물결
function 곱(왼: f32, 오른: f32): f32 { return 왼 * 오른; }
export function f(v: vec3): f32 { const flat = v.xy, two = v.z; return 곱(flat.x, two); }`;

/** @param {{ start: number, end: number } | undefined} span */
const textOf = (span, source = SOURCE) => source.slice(span?.start, span?.end);

test("answers count offsets as strings do", () => {
  const found = hover(SOURCE, SOURCE.lastIndexOf("flat"));
  assert.deepEqual([textOf(found?.span), found?.code], ["flat", "const flat: vec2"]);
  assert.ok(hints(SOURCE).some(({ offset, label }) => SOURCE.slice(0, offset).endsWith("two") && label === ": f32"));
  const functions = highlights(SOURCE).filter(({ kind }) => kind === "function");
  assert.deepEqual(functions.map(({ span }) => textOf(span)), ["곱", "f", "곱"]);
  assert.ok(completions(SOURCE, SOURCE.lastIndexOf("x, two")).items.some(({ label }) => label === "y"));
  assert.equal(signatures(SOURCE, SOURCE.lastIndexOf("two"))[0]?.[1], "오른: f32");
  assert.equal(hover("", 1e9), null);
});

test("a problem comes with its fix", () => {
  const source = SOURCE.replace("flat.x", "flta.x");
  const [problem] = problems(source).filter(({ severity }) => severity === "error");
  assert.equal(textOf(problem?.span, source), "flta");
  assert.deepEqual(problem?.fixes[0]?.edits, [{ span: problem?.span, text: "flat" }]);
  assert.deepEqual(problems(SOURCE), []);
});
