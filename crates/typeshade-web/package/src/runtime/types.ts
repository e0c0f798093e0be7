// What an application sees of the runtime. It needs neither the DOM's types nor WebGPU's.

type Global<Name extends string> = typeof globalThis extends Record<Name, { prototype: infer T }> ? T : object;
/** `GPUDevice`, if the application has WebGPU's types. */
export type GpuDevice = Global<"GPUDevice">;
/** `GPUBuffer`, if the application has WebGPU's types. */
export type GpuBuffer = Global<"GPUBuffer">;
/** `Float16Array`, if the application's library of types has it. */
export type HalfArray = typeof globalThis extends Record<"Float16Array", { prototype: infer T }> ? T : never;
/** What `using` needs, if the application's library of types has it. */
type Disposal = typeof Symbol extends { dispose: infer Key extends symbol } ? Record<Key, () => void> : object;
/** What a read gives. A typed array has a new buffer, whatever kind the first one had. */
export type Copy<Data> = Data extends ArrayBufferView & { slice(): infer Sliced } ? Sliced : Data;

/** Where code runs: on WebGPU, as WebAssembly SIMD, or in the reference interpreter. */
export type Tier = "gpu" | "cpu" | "oracle";

/** One `console` call of a shader. The warning about dropped calls has no position. */
export interface Log {
  method: "log" | "info" | "debug" | "warn" | "error" | "table";
  values: unknown[];
  /** The whole line, with its position, as the command line prints it. */
  text: string;
  file?: string;
  line?: number;
  column?: number;
  /** The global invocation id, or the pixel, or the vertex and its instance. */
  invocation?: [number, number, number];
  tier: Tier;
}

export interface DeviceOptions {
  /** A tier that is named is used for every call, or `createDevice` fails. */
  tier?: Tier;
  /** The application's own device, to share buffers with. */
  device?: GpuDevice;
  /** Takes each log, in place of `console`. */
  onLog?: (log: Log) => void;
}

export interface TypedArrayClass<Data> {
  new (length: number): Data;
  readonly name: string;
}

export interface Device {
  readonly tier: Tier;
  /** Its `GPUDevice`, on the `gpu` tier. */
  readonly gpu: GpuDevice | undefined;
  /** A resident array with a copy of a typed array, or of a list that its first call lays out. */
  array<Data extends ArrayBufferView | readonly unknown[]>(data: Data): Resident<Copy<Data>>;
  /** A resident array of zeros. Without `type`, its elements are what its first call takes. */
  zeros<Data = Float32Array>(length: number, type?: TypedArrayClass<Data>): Resident<Copy<Data>>;
  /** A resident array that is the application's own buffer. Without `type`, it may hold anything. */
  wrap<Data = Float32Array>(buffer: GpuBuffer, type?: TypedArrayClass<Data>): Resident<Copy<Data>>;
  /** A resident texture with a copy of an image's texels. */
  texture(source: Pixels | Picture): ResidentTexture;
}

/** An array that stays on its device between calls. */
export interface Resident<Data = unknown> extends Disposal {
  readonly device: Device;
  readonly length: number;
  /** Its elements after all calls so far, or those from `start` up to `end`. */
  read(start?: number, end?: number): Promise<Data>;
  /** Replaces its elements from `first` on. `data` is copied at once. */
  write(data: ArrayLike<unknown>, first?: number): Promise<void>;
  /** Its `GPUBuffer`, which stays the same and holds the effect of every call that has resolved. */
  buffer(): Promise<GpuBuffer>;
  /** Lets go of its memory after the calls so far, without waiting for the garbage collector. */
  destroy(): void;
}

/** A texture that stays on its device between calls. */
export interface ResidentTexture extends Disposal {
  readonly device: Device;
  read(): Promise<Required<Pixels>>;
  /** Replaces its texels by others of the same size and format. */
  write(source: Pixels | Picture): Promise<void>;
  destroy(): void;
}

/** An array of which only the first `length` elements are in use. A call that pushes changes `length`. */
export interface List<Data = unknown> {
  list: Data | Resident;
  length: number;
}

/** An array of `T` as a call takes it, where `Typed` is the typed array of its lanes. */
export type Elements<T, Typed> = Typed | readonly T[] | Resident | List<Typed | readonly T[]> | { zeros: number };

/** Texels by layer, row and column, as in `ImageData`. */
export interface Pixels {
  width: number;
  height: number;
  layers?: number;
  /** A format of storage textures. By default it has four lanes of the data's type, or `rgba8unorm`. */
  format?: string;
  /** Without it, the texels are zeros. */
  data?: ArrayBufferView & ArrayLike<number>;
}

/** An `ImageBitmap`, an image, a video or a canvas. */
export interface Picture {
  readonly width: number;
  readonly height: number;
}

/** A texture in the JSON form of the command line. */
export interface Texels {
  size: readonly number[];
  texels?: unknown;
  mips?: readonly unknown[];
  samples?: number;
}

export type TextureInput = Pixels | Picture | Texels | ResidentTexture;

export type Compare = "never" | "less" | "equal" | "less-equal" | "greater" | "not-equal" | "greater-equal" | "always";

export interface SamplerInput {
  /** The default is `linear`. */
  filter?: "nearest" | "linear";
  /** The default is `clamp`. */
  address?: "clamp" | "repeat" | "mirror";
  compare?: Compare;
}

/** The workgroups along each axis. A resident array of three makes the dispatch indirect. */
export type Workgroups = number | readonly number[] | Resident;

/** An `HTMLCanvasElement` or an `OffscreenCanvas`. */
export interface CanvasLike extends Picture {
  getContext(kind: "2d"): unknown;
}

/** A canvas, or pixels to fill. */
export type DrawTarget = CanvasLike | (Pixels & { data: ArrayBufferView });

export interface DrawOptions {
  /** The vertex entry, if the file has several or the fragment entry takes no varyings. */
  vertex?: string | ShaderFunction;
  /** The attributes that have an element for each instance, by their names or their parameters'. */
  perInstance?: readonly string[];
  /** By default, as many as the indices or the attributes hold, or 3. */
  vertices?: number;
  /** By default, as many as their attributes hold, or 1. */
  instances?: number;
  topology?: "point-list" | "line-list" | "line-strip" | "triangle-list" | "triangle-strip";
  cull?: "none" | "front" | "back";
  front?: "ccw" | "cw";
  /** By default `less-equal`, or no test for an entry that covers the picture. */
  depth?: Compare | false;
  depthWrite?: boolean;
  blend?: "none" | "alpha" | "premultiplied" | "add";
  /** The colour that the frame starts with, by default black. With `false`, the draw adds to the last. */
  clear?: readonly number[] | false;
  /** With `false`, a canvas keeps showing what it did, because more draws of this frame follow. */
  show?: boolean;
}

/** An export of a shader. */
export type ShaderFunction<Call = (...args: never[]) => Promise<unknown>> = Call & {
  /** The same function, on that device. */
  on(device: Device): ShaderFunction<Call>;
};

export interface Export {
  name: string;
  kind: "function" | "kernel" | "compute" | "fragment" | "vertex";
  inputs: {
    name: string;
    type: string;
    kind: "parameter" | "binding" | "override" | "builtin" | "attribute" | "indices";
    written: boolean;
    pushed: boolean;
  }[];
}

/** What `typeshade run` would print. */
export interface Report {
  result: unknown;
  outputs: Record<string, unknown>;
  /** How many elements of each list are in use. */
  lengths: Record<string, number>;
  tier: Tier;
  loops: { file?: string; line: number; parallel: boolean; tier: Tier }[];
}

/** A stored program, which is read when it is first used. */
export interface Program {
  /** `performance.now()` at its latest call, and `-Infinity` before any. */
  readonly lastCalled: number;
  function(name: string): ShaderFunction<(...args: unknown[]) => Promise<unknown>>;
  describe(): Promise<Export[]>;
  /** Runs an export on inputs in the JSON form of `typeshade run`. */
  run(name: string, inputs?: object, options?: { workgroups?: Workgroups; device?: Device }): Promise<Report>;
  /** Makes its functions run another version of the program, from the next call on. */
  replace(stored: string): void;
  /** Frees its code after the calls so far. A later call reads it again. */
  destroy(): void;
}
