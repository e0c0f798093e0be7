// Node's files and terminal, as the compiler asks for them.

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { isatty } from "node:tty";
import type { System } from "../../wasm/compiler.js";

const CHUNK_BYTES = 1 << 16;

/** A path as the compiler spells it, which on Windows is `/C:/folder/file`. */
export function portable(native: string): string {
  return path.sep === "/" ? native : native.replaceAll("\\", "/").replace(/^[a-z]:/i, "/$&");
}

/** The reverse, from a folder. */
export function located(folder: string, spelled: string): string {
  return path.resolve(folder, path.sep === "/" ? spelled : spelled.replace(/^\/(?=[a-z]:)/i, ""));
}

function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Writes before it returns, since a command that watches never reaches the event loop. */
function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let at = 0; at < bytes.length; ) {
    try {
      at += fs.writeSync(descriptor, bytes, at);
    } catch (error) {
      if (!(error instanceof Error && "code" in error && error.code === "EAGAIN")) throw error;
      sleep(1);
    }
  }
}

function readAtMost(file: string, mostBytes: number): Uint8Array {
  const descriptor = fs.openSync(file, "r");
  try {
    const chunks: Uint8Array[] = [];
    for (let left = mostBytes, got = 1; got > 0 && left > 0; left -= got) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      got = fs.readSync(descriptor, chunk);
      chunks.push(chunk.subarray(0, got));
    }
    return Buffer.concat(chunks);
  } finally {
    fs.closeSync(descriptor);
  }
}

function identity(file: string | number): string | undefined {
  try {
    const found = typeof file === "string" ? fs.statSync(file, { bigint: true }) : fs.fstatSync(file, { bigint: true });
    return found.isFile() ? `${found.dev}:${found.ino}` : undefined;
  } catch {
    return undefined;
  }
}

function linkTarget(link: string): string | undefined {
  if (!fs.lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return undefined;
  return portable(path.resolve(fs.realpathSync(path.dirname(link)), fs.readlinkSync(link)));
}

/** Writes the whole file, or leaves the old one. */
function replace(file: string, contents: Uint8Array): void {
  const old = fs.statSync(file, { throwIfNoEntry: false });
  const staged = path.join(path.dirname(file), `.${randomUUID()}.tmp`);
  try {
    fs.writeFileSync(staged, contents, { flag: "wx", flush: old !== undefined });
    if (old) fs.chmodSync(staged, old.mode);
    fs.renameSync(staged, file);
  } finally {
    fs.rmSync(staged, { force: true });
  }
}

/** The system of a compiler whose relative paths start from a folder. */
export function systemAt(folder: string): System {
  const at = (spelled: string) => located(folder, spelled);
  const list = (below: string): string[] =>
    fs.readdirSync(at(below), { withFileTypes: true }).flatMap((entry) => {
      const found = path.posix.join(below, entry.name);
      if (!entry.isDirectory()) return [found];
      return entry.name.startsWith(".") || entry.name === "node_modules" ? [] : list(found);
    });
  return {
    read: (file, mostBytes) => readAtMost(at(file), mostBytes),
    identity: (file) => identity(typeof file === "string" ? at(file) : file),
    isSpecial: (file) => !fs.statSync(at(file)).isFile(),
    linkTarget: (link) => linkTarget(at(link)),
    overwrite: (file, contents) => fs.writeFileSync(at(file), contents),
    replace: (file, contents) => replace(at(file), contents),
    remove: (file) => fs.rmSync(at(file)),
    list,
    folder: () => portable(folder),
    print: (output) => writeAll(1, output),
    tell: (line) => writeAll(2, Buffer.from(`${line}\n`)),
    hasColour: () => isatty(2) && process.env["NO_COLOR"] === undefined,
    sleep,
    clock: () => performance.now(),
  };
}
