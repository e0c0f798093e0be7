import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";

/** Reads and compiles a WebAssembly module. */
export async function readModule(url: URL): Promise<WebAssembly.Module> {
  // Under a test's imitation of the DOM, `URL` is not Node's own class.
  return WebAssembly.compile(await readFile(fileURLToPath(url.href)));
}
