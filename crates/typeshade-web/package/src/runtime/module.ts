// Loads the WebAssembly module, gives it one task at a time, and replaces it if it crashes.

import { readModule } from "#read-module";
import init, { type Task, __wbg_reset_state as reset, outcome, prepareSpare } from "../../wasm/runtime.js";
import { isCollectionDue, letFinalisersRun } from "./collection.js";
import { ShaderError } from "./error.js";
import { suspension, takePanic } from "./host.js";

let loading: Promise<unknown> | undefined;
let performStaged: (() => void | Promise<void>) | undefined;
/** The task that the module is within, which may be waiting for a GPU. */
let performing: void | Promise<void>;
/** Counts the crashes, since an object of one instance is of no use to the next. */
let generation = 0;
let last: Promise<unknown> = Promise.resolve();

async function instantiate(): Promise<void> {
  if (generation === 0) {
    const module = await readModule(new URL("../../wasm/runtime_bg.wasm", import.meta.url)).catch(({ message }: Error) => {
      throw new ShaderError({ kind: "load", message });
    });
    await init({ module_or_path: module });
  } else {
    await Promise.allSettled([performing]);
    await prepareSpare();
    reset();
  }
  // By now this only gives the exports.
  const exports = await init({ module_or_path: "" });
  performStaged = suspension?.promising(exports.perform) ?? exports.perform;
}

/** Resolves when the module can be used. A download that has failed is tried again the next time. */
export function loaded(): Promise<unknown> {
  return (loading ??= instantiate().catch((error: unknown) => {
    loading = undefined;
    throw error;
  }));
}

/** An object of the module's, which ends with its instance. */
export class Held<T> {
  readonly #generation = generation;
  readonly #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get isAlive(): boolean {
    return this.#generation === generation;
  }

  get value(): T {
    if (this.isAlive) return this.#value;
    throw new ShaderError({ kind: "lost", message: "the runtime has started afresh after a failure; create another device, with new residents" });
  }
}

/** An exception that has passed through the module leaves its memory in no known state. */
function crash(error: unknown): ShaderError {
  generation++;
  loading = performStaged = undefined;
  const message = `the runtime has failed (${takePanic() ?? String(error)}), and its devices are lost; if it ran out of memory, use smaller arrays and \`destroy()\` residents; or nest less deeply if it filled the stack`;
  return new ShaderError({ kind: "lost", message });
}

/** Makes a call of the module that waits for nothing, out of turn. */
export function atOnce<T>(call: () => T): T {
  try {
    return call();
  } catch (error) {
    throw error instanceof WebAssembly.RuntimeError ? crash(error) : error;
  }
}

/** Does some work after all that was asked for before it, and never within a call of the module. */
export async function inTurn<T>(work: () => T | Promise<T>): Promise<T> {
  const done = last.then(async () => {
    if (performStaged === undefined) await loaded();
    if (isCollectionDue()) await letFinalisersRun();
    return work();
  });
  last = done.catch(() => {});
  try {
    return await done;
  } catch (error) {
    // Where it was made, the stack had only the module's frames. Here it has those that await the call.
    if (error instanceof ShaderError) Error.captureStackTrace?.(error, inTurn);
    throw error;
  }
}

/** Does a task, within a turn. */
export async function perform<T>(task: Task): Promise<T> {
  const fetchOutcome = new Held(outcome);
  task.stage();
  try {
    await (performing = performStaged?.());
  } catch (error) {
    throw crash(error);
  }
  return fetchOutcome.value() as T;
}
