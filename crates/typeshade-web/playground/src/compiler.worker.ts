// The compiler and the editor's queries, off the page's thread.

import { expose } from "comlink";
import type { Compiled } from "typeshade-rs";

// A message that came while a static import was loading would be lost.
const compiler = import("typeshade-rs");
const queries = import("typeshade-rs/editor");

function allWgsl({ wgsl, kernels }: Compiled): string {
  const loops = kernels.flatMap(({ name, loops: own }) =>
    own.map(({ line, parallel }) => parallel && `// The loop on line ${line} of ${name}, as a module of its own.\n${parallel.shader.wgsl}`),
  );
  return [...loops, wgsl.trim()].filter(Boolean).join("\n");
}

function allGlsl({ glsl, glslRefusals }: Compiled): string {
  const shaders = Object.entries(glsl).map(([entry, { text }]) => `// ${entry}\n${text}`);
  const refusals = Object.entries(glslRefusals).map(([entry, { message }]) => `// ${entry}: ${message}\n`);
  return [...shaders, ...refusals].join("\n") || "// GLSL ES 3.00 holds only vertex and fragment entries.";
}

/** What a run needs of a program. */
export interface Built {
  stored: string;
  samples: Record<string, Record<string, unknown>>;
}

const language = {
  async build(source: string): Promise<{ errors: string } | (Built & { wgsl: string; glsl: string })> {
    const compiled = (await compiler).compile(source);
    if (compiled.ok) return { wgsl: allWgsl(compiled), glsl: allGlsl(compiled), stored: compiled.stored, samples: (await queries).samples(source) };
    const errors = compiled.diagnostics.filter(({ severity }) => severity === "error");
    return { errors: errors.map(({ rendered }) => rendered).join("\n\n") };
  },
  problems: async (text: string) => (await queries).problems(text),
  highlights: async (text: string) => (await queries).highlights(text),
  hints: async (text: string) => (await queries).hints(text),
  hover: async (text: string, cursor: number) => (await queries).hover(text, cursor),
  completions: async (text: string, cursor: number) => (await queries).completions(text, cursor),
  signatures: async (text: string, cursor: number) => (await queries).signatures(text, cursor),
};

export type Language = typeof language;

expose(language);
