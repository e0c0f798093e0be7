// `typeshade-rs`: the compiler.

import { currentGeneration, guarded, tooDeep, wasm } from "./instance.js";
import type { Diagnostic, GlslShader, KernelPlan, Options, Reflection } from "./types.js";

export type * from "./types.js";

export interface CompileOptions extends Options {
  /** The source's name in diagnostics, and where its imports start. The default is `main.shade.ts`. */
  path?: string;
  /** The text of each file that it may import, by path. */
  files?: Record<string, string>;
}

/** A program without errors. Each output but the WGSL is made when it is first read. */
export interface Compiled {
  readonly ok: true;
  /** Its warnings. */
  readonly diagnostics: Diagnostic[];
  /** Every entry and function but the kernel functions. */
  readonly wgsl: string;
  /** GLSL ES 3.00, by the name of the entry. */
  readonly glsl: Record<string, GlslShader>;
  /** Why an entry has no GLSL, by its name. */
  readonly glslRefusals: Record<string, Diagnostic>;
  readonly reflection: Reflection;
  readonly kernels: KernelPlan[];
  /** What `load` of `typeshade-rs/runtime` takes: its IR and its options. */
  readonly stored: string;
}

/** A program with errors, which has no outputs. */
export type Refused = { readonly ok: false; readonly diagnostics: Diagnostic[] } & {
  readonly [Output in Exclude<keyof Compiled, "ok" | "diagnostics">]?: undefined;
};

/** Only the latest program stays in the compiler's memory. An earlier one is compiled again if it is asked. */
let latest: { make: () => wasm.Compilation; generation: number; compilation: wasm.Compilation } | undefined;

function ask<T>(make: () => wasm.Compilation, question: (compilation: wasm.Compilation) => T): T {
  return guarded(() => {
    const generation = currentGeneration();
    if (latest?.generation !== generation) latest = undefined;
    if (latest?.make !== make) {
      latest?.compilation.free();
      // Wrong options make the next line throw.
      latest = undefined;
      latest = { make, generation, compilation: make() };
    }
    return question(latest.compilation);
  });
}

function requireText(text: unknown, what: string): void {
  if (typeof text !== "string") throw new TypeError(`${what} must be a string; read a file with the encoding "utf8"`);
}

/** Compiles a source. Its faults come back as diagnostics; only a wrong call throws. */
export function compile(source: string, options: CompileOptions = {}): Compiled | Refused {
  const { path = "main.shade.ts", files = {}, ...choices } = options;
  const [paths, texts, chosen] = [Object.keys(files), Object.values(files), JSON.stringify(choices)];
  requireText(source, "the source");
  requireText(path, "the path");
  for (const text of texts) requireText(text, "each of the files");
  const make = () => new wasm.Compilation(path, source, paths, texts, chosen);

  let wgsl: string | undefined;
  let diagnostics: Diagnostic[];
  try {
    [wgsl, diagnostics] = ask(make, (compilation) => [compilation.wgsl(), JSON.parse(compilation.diagnostics())]);
  } catch (error) {
    diagnostics = [tooDeep(error, path, source)];
  }
  if (wgsl === undefined) return { ok: false, diagnostics };

  const made: {
    glsl?: { shaders: Compiled["glsl"]; refusals: Compiled["glslRefusals"] };
    reflection?: Reflection;
    kernels?: KernelPlan[];
    stored?: string;
  } = {};
  const output = <Name extends keyof typeof made>(name: Name): NonNullable<(typeof made)[Name]> =>
    (made[name] ??= JSON.parse(ask(make, (compilation) => compilation[name]())));
  return {
    ok: true,
    diagnostics,
    wgsl,
    get glsl() {
      return output("glsl").shaders;
    },
    get glslRefusals() {
      return output("glsl").refusals;
    },
    get reflection() {
      return output("reflection");
    },
    get kernels() {
      return output("kernels");
    },
    get stored() {
      return output("stored");
    },
  };
}
