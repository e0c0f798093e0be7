// Loads the WebAssembly module, and gives it one task at a time.

import { readModule } from "#read-module";
import init, { type Task, outcome } from "../../wasm/runtime.js";
import { ShaderError } from "./error.js";
import { panic, suspension } from "./host.js";

let loading: Promise<unknown> | undefined;
let performStaged: (() => void | Promise<void>) | undefined;
let crash: ShaderError | undefined;
let last: Promise<unknown> = Promise.resolve();

async function instantiate(): Promise<void> {
  const module = await readModule(new URL("../../wasm/runtime_bg.wasm", import.meta.url));
  const exports = await init({ module_or_path: module });
  performStaged = suspension?.promising(exports.perform) ?? exports.perform;
}

/** Resolves when the module can be used. A download that has failed is tried again the next time. */
export function loaded(): Promise<unknown> {
  return (loading ??= instantiate().catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
}

/** Does some work after all that was asked for before it, and never within a call of the module. */
export function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
  const done = last.then(async () => {
    if (performStaged === undefined) await loaded();
    if (crash !== undefined) throw crash;
    return work();
  });
  last = done.catch(() => {});
  // Unlike `done`, this promise has no handler yet, so an error that nobody awaits is still reported.
  return done.then((value) => value);
}

/** Does a task, within a turn. */
export async function perform<T>(task: Task): Promise<T> {
  task.stage();
  try {
    await performStaged?.();
  } catch (error) {
    const message = `the runtime has stopped (${panic ?? String(error)}); start the application again, with smaller arrays if it ran out of memory`;
    throw (crash = new ShaderError({ kind: "unsupported", message }));
  }
  return outcome() as T;
}
