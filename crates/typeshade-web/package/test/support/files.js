// Files that tests read, and folders that they write in.

import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const TOOLS = path.join(PACKAGE, "../node_modules");
export const GOLDENS = path.join(PACKAGE, "../../../goldens");

/** @param {string} name */
export const golden = (name) => readFileSync(path.join(GOLDENS, name), "utf8");

const links = Array.from({ length: 2000 }, (_, i) => `function f${i}(x: f32) { return f${i + 1}(x); }`);
/** A valid program whose calls go deeper than an engine's usual stack. */
export const LONG_CHAIN = `"use typeshade"; export function f(x: f32): f32 { return f0(x); }
  ${links.join("\n")} function f2000(x: f32) { return x; }`;

const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "typeshade-")));
after(() => rmSync(scratch, { recursive: true, force: true }));

/** @param {string} folder @param {Record<string, string | Uint8Array>} files */
export function write(folder, files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), contents);
  }
}

/** A new folder outside the checkout. @param {Record<string, string | Uint8Array>} files */
export function folderWith(files) {
  const folder = mkdtempSync(path.join(scratch, "a földer "));
  write(folder, files);
  return folder;
}

/** The same, with a link to the package as it is built in place. @param {Record<string, string>} files */
export function projectWith(files) {
  const folder = folderWith({ "package.json": '{ "type": "module" }', ...files });
  mkdirSync(path.join(folder, "node_modules"), { recursive: true });
  symlinkSync(PACKAGE, path.join(folder, "node_modules/typeshade-rs"));
  return folder;
}

/** Waits for a condition, however busy the machine is. @param {() => unknown} holds */
export async function until(holds) {
  for (let tries = 0; !(await holds()); tries++) {
    if (tries > 2400) throw new Error(`this never held: ${holds}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}
