// The compiler's WebAssembly instance, which is replaced after a panic or a full stack.

import { readModule } from "#read-module";
import * as wasm from "../wasm/compiler.js";
import type { Diagnostic } from "./types.js";

export { wasm };

await wasm.default({ module_or_path: await readModule(new URL("../wasm/compiler_bg.wasm", import.meta.url)) });

/** A page's own thread may be refused a new instance at once, so it keeps one ready. */
const needsSpare = "document" in globalThis;
if (needsSpare) await wasm.prepareSpare();

let isBroken = false;
/** Counts the instances, since an object of one is of no use to the next. */
let generation = 0;

function renew(): void {
  try {
    wasm["__wbg_reset_state"]();
    isBroken = false;
  } catch (cause) {
    throw new Error("the TypeShade compiler is starting again after a failure; call it a moment later", { cause });
  } finally {
    if (needsSpare) void wasm.prepareSpare();
  }
}

/** Runs calls into the compiler. A panic or a full stack leaves its memory in no known state. */
export function guarded<T>(work: () => T): T {
  if (isBroken) renew();
  try {
    return work();
  } catch (error) {
    // The module gives such an error back in good order; see `Refusal` in `entering.rs`.
    if (error instanceof Error && error.name === "TypeShadeError") throw error;
    generation++;
    isBroken = true;
    throw error;
  }
}

/** Gives an object of the compiler's, which it makes again for each new instance. */
export function kept<T>(make: () => T): () => T {
  let last: { generation: number; value: T } | undefined;
  return () => {
    if (last?.generation !== generation) last = { generation, value: make() };
    return last.value;
  };
}

/** The diagnostic for an error that came from filling the engine's stack. Any other is thrown again. */
export function tooDeep(error: unknown, path: string, source: string): Diagnostic {
  // Firefox has an `InternalError` for it.
  if (!(error instanceof Error && /call stack|too much recursion/i.test(error.message))) throw error;
  return JSON.parse(guarded(() => wasm.tooDeep(path, source)));
}

export function currentGeneration(): number {
  return generation;
}
