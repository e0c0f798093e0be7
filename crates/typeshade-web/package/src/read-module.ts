async function download(url: URL): Promise<WebAssembly.Module> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answers ${response.status}`);
  // Compiling while it arrives is refused under any other type.
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** Fetches and compiles a WebAssembly module. */
export function readModule(url: URL): Promise<WebAssembly.Module> {
  return download(url).catch((cause: Error) => {
    throw new Error(`cannot load ${url.href}: ${cause.message}`, { cause });
  });
}
