// `typeshade-rs/hot`: how the module of a shader file takes an edit in Vite's dev server.

import { load } from "./runtime/index.js";

type Program = ReturnType<typeof load>;

/** What we use of `import.meta.hot`. */
interface Hot {
  /** Vitest leaves it out. */
  data?: { earlier?: { shape: string; program: Program } };
  invalidate(reason?: string): void;
}

/** An app that has called a program this lately may go on calling it, and has as long again to do so. */
const LIVELY_MILLISECONDS = 1000;

/**
 * Swaps the edited program under the functions that the app holds. If their `shape` has changed, or
 * no call shows the edit, the importers run again instead.
 */
export function loadHot(hot: Hot | undefined, shape: string, stored: string): Program {
  const earlier = hot?.data?.earlier;
  const now = performance.now();
  if (earlier?.shape === shape && now - earlier.program.lastCalled < LIVELY_MILLISECONDS) {
    earlier.program.replace(stored);
    setTimeout(() => earlier.program.lastCalled < now && hot?.invalidate(), LIVELY_MILLISECONDS);
    return earlier.program;
  }
  const program = load(stored);
  if (hot?.data) hot.data.earlier = { shape, program };
  if (earlier) hot?.invalidate();
  return program;
}
