// The compiler's data. Each has the form that `typeshade build` and `--format json` print.

/** The choices of a compilation. */
export interface Options {
  /** Whether checks that cannot fail are removed. It changes no result. The default is `true`. */
  optimize?: boolean;
  /** `"gpu"` adds a buffer for `console` calls to the WGSL. Calls through the runtime log either way. */
  console?: "cpu" | "gpu";
  /** What an index out of range does in a call. The default is `"trap"`. */
  outOfRange?: "trap" | "clamp";
  /** Whether operations on `f32` give the CPU's bits on any GPU. */
  exact?: boolean;
}

/** A place in a source. Lines and columns count from 1, and a column counts characters. */
export interface Location {
  file: string;
  line: number;
  column: number;
}

/** An error or a warning. */
export interface Diagnostic extends Location {
  /** Such as `TS8071`. */
  code: string;
  severity: "error" | "warning";
  message: string;
  /** What to write instead. */
  remedy: string;
  /** The remedy as insertions, if it is that simple. */
  edits?: { line: number; column: number; text: string }[];
  end_line: number;
  end_column: number;
  /** The fault's first line: the text before it, of it, and after it. */
  excerpt: [string, string, string];
  /** All of it, as the command prints it. */
  rendered: string;
}

/** One entry as GLSL ES 3.00, with the names to bind. */
export interface GlslShader {
  text: string;
  uniformBlocks: { name: string; binding: string }[];
  samplers: { name: string; texture: string; sampler: string | null; levels: string | null }[];
  /** The `float` uniform that takes the target's height, if the entry reads its position. */
  targetHeight: string | null;
}

export type Stage = "vertex" | "fragment" | "compute";

/** An input or output of an entry. */
export interface StageValue {
  name: string;
  type: string;
  builtin?: string;
  location?: number;
  interpolate?: string[];
  blendSrc?: number;
}

export interface Entry {
  name: string;
  /** The `entryPoint` of a pipeline. */
  wgslName: string;
  stage: Stage;
  /** Numbers, or the names of overrides. */
  workgroupSize?: [number | string, number | string, number | string];
  inputs: StageValue[];
  outputs: StageValue[];
  bindings: string[];
  overrides: string[];
  requiredFeatures: string[];
}

/** Where the parts of a value lie, in bytes. */
export interface TypeLayout {
  type: string;
  size: number;
  alignment: number;
  stride?: number;
  length?: number;
  element?: TypeLayout;
  fields?: (TypeLayout & { name: string; wgslName: string; offset: number })[];
}

export type Resource =
  | { kind: "uniform"; minBindingSize: number; layout: TypeLayout }
  | { kind: "storage"; access: "read" | "read_write"; minBindingSize: number; layout: TypeLayout }
  | { kind: "texture"; viewDimension: string; sampleType: string; multisampled: boolean }
  | { kind: "storage-texture"; viewDimension: string; storageFormat: string; storageAccess: string }
  | { kind: "sampler"; samplerType: string };

export type Binding = Resource & {
  name: string;
  wgslName: string;
  group: number;
  binding: number;
  type: string;
  visibility: Stage[];
  /** Whether the compiler added it. */
  generated: boolean;
};

/** The interface of the WGSL. */
export interface Reflection {
  entries: Entry[];
  bindings: Binding[];
  overrides: { name: string; wgslName: string; type: string; default: number | boolean }[];
  /** The operations whose results may differ between devices. */
  determinism: Record<string, unknown>[];
  requiredFeatures: string[];
  /** The features to request of a WebGPU adapter. */
  deviceFeatures: string[];
  requiredLanguageFeatures: string[];
  /** The table that decodes the console buffer, if the WGSL has one. */
  console: unknown;
}

/** The loops of a kernel function. One that must run in order has no `parallel` plan. */
export interface KernelPlan {
  name: string;
  loops: (Location & { parallel: { shader: { wgsl: string } } | null })[];
}
