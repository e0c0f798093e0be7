// The compiler's WebAssembly instance, which is replaced whenever a call into it throws.

import { readModule } from "#read-module";
import * as wasm from "../wasm/compiler.js";
import type { Diagnostic } from "./types.js";

export { wasm };

await wasm.default({ module_or_path: await readModule(new URL("../wasm/compiler_bg.wasm", import.meta.url)) });

/** Counts the instances, since an object of one is of no use to the next. */
let generation = 0;

/** Runs calls into the compiler. A panic or a full stack leaves its memory in no known state. */
export function guarded<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    generation++;
    wasm["__wbg_reset_state"]();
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
  return JSON.parse(wasm.tooDeep(path, source));
}

export function currentGeneration(): number {
  return generation;
}
