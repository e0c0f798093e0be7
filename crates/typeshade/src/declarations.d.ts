// The names that a TypeShade file can use. Made by `typeshade types`.
// Set "experimentalDecorators": true in tsconfig.json. Any "lib" from "es2023" on will do,
// but with "dom", `length` and `location` are the page's, and a shader that calls them is underlined.

type f16 = number;
type f32 = number;
type f64 = number;
type i32 = number;
type u32 = number;
type u8 = number;
type u8clamped = number;
type i8 = number;
type u16 = number;
type i16 = number;
type bool = boolean;
type Widened<T> = T extends object ? T : number;
type array<T, N = number> = T[];
type uniform<T> = T;
type storage<T, Access extends "read" | "read_write" = "read_write"> = T;
type workgroup<T> = T;
type override<T> = T;
type builtin<Name extends keyof BuiltinValues, T = BuiltinValues[Name], Options = {}> = T;
type location<Number, T, Options = {}> = T;
type AnyClass = new (...args: any[]) => object;
interface atomic<T> { readonly atomic: T }
interface sampler { readonly sampler: never }
interface sampler_comparison { readonly sampler_comparison: never }

declare const PI: f32, TAU: f32, E: f32, LN2: f32, LN10: f32, LOG2E: f32, LOG10E: f32;
declare const discard: void;

// Where the DOM or a newer library has one of these names, it keeps its meaning there.
interface Console {
  log(...data: any[]): void;
  info(...data: any[]): void;
  debug(...data: any[]): void;
  warn(...data: any[]): void;
  error(...data: any[]): void;
  table(tabularData?: any, properties?: string[]): void;
  assert(condition?: boolean, ...data: any[]): void;
}
declare var console: Console;
declare var length: typeof globalThis extends { document: unknown; length: infer T } ? T : <T extends number>(a: T) => number;
declare var location: typeof globalThis extends { onmessage: unknown; location: infer T } ? T : (number: number) => any;
type Float16Methods = Math extends { f16round: unknown } ? {} : Omit<Float32Array, typeof Symbol.toStringTag>;
interface Float16Array extends Float16Methods {}
declare var Float16Array: Math extends { f16round: unknown } ? (typeof globalThis extends { Float16Array: infer T } ? T : never) : new (elements: number | readonly number[]) => Float16Array;

declare function f16(value: number | bool): f16;
declare function f32(value: number | bool): f32;
declare function f64(value: number | bool): f64;
declare function i32(value: number | bool): i32;
declare function u32(value: number | bool): u32;
declare function bool(value: number | bool): bool;
declare function array<T, N = number>(...elements: T[]): T[];
declare function uniform<T>(...slot: (number | { group?: number; binding?: number })[]): T;
declare function storage<T, Access = "read">(...slot: (number | { group?: number; binding?: number })[]): T;

declare function vertex(...entry: any[]): any;
declare function fragment(...entry: any[]): any;
declare function compute(...sizeAndEntry: any[]): any;
declare function workgroup_size(size: [number], kernel?: Function): any;
declare function diagnostic(severity: "off" | "info" | "warning" | "error", rule: "derivative_uniformity"): any;
declare function builtin(name: keyof BuiltinValues): any;
declare function interpolate(type: "perspective" | "linear" | "flat", sampling?: string): any;
declare function blend_src(half: 0 | 1): any;
declare const invariant: any, inout: any, out: any;

declare function atan<T extends number>(y: T, x: T): Widened<T>;
declare function hypot(...sides: number[]): f32;
declare function random(seed: f32 | vec2 | vec3): f32;
declare function grad<A extends any[]>(f: (...args: A) => number, ...names: string[]): (...args: [...A, ...any[]]) => any;
declare function stopGradient<T>(x: T): T;
declare function derivative(rule: (...args: any[]) => any): any;
declare function fill<T, N = number>(value: T): T[];
declare function sum<T>(values: T[]): T;
declare function none<T>(values: T[], test: (value: T) => bool): bool;
declare function zip<A, B, R>(a: A[], b: B[], combine: (a: A, b: B) => R): R[];

declare module "typeshade/algorithms" {
  export function copy<T>(out: T[], from: T[]): void;
  export function fill<T>(out: T[], value: T): void;
  export function sequence<T>(out: T[], start: T, step: T): void;
  export function scale<T>(out: T[], a: T[], factor: T): void;
  export function add<T>(out: T[], a: T[], b: T[]): void;
  export function sub<T>(out: T[], a: T[], b: T[]): void;
  export function mul<T>(out: T[], a: T[], b: T[]): void;
  export function div<T>(out: T[], a: T[], b: T[]): void;
  export function absMap<T>(out: T[], a: T[]): void;
  export function sqrtMap<T>(out: T[], a: T[]): void;
  export function expMap<T>(out: T[], a: T[]): void;
  export function logMap<T>(out: T[], a: T[]): void;
  export function sinMap<T>(out: T[], a: T[]): void;
  export function cosMap<T>(out: T[], a: T[]): void;
  export function tanhMap<T>(out: T[], a: T[]): void;
  export function floorMap<T>(out: T[], a: T[]): void;
  export function negMap<T>(out: T[], a: T[]): void;
  export function sum<T>(a: T[]): T;
  export function maxAll<T>(a: T[]): T;
  export function minAll<T>(a: T[]): T;
  export function sumAxis<T>(out: T[], a: T[], length: i32, inner?: i32): void;
  export function maxAxis<T>(out: T[], a: T[], length: i32, inner?: i32): void;
  export function minAxis<T>(out: T[], a: T[], length: i32, inner?: i32): void;
  export function inclusiveScan<T>(out: T[], a: T[]): T;
  export function exclusiveScan<T>(out: T[], a: T[]): T;
  export function compact<T, F>(out: T[], a: T[], flags: F[]): u32;
  export function histogram<T, K>(bins: T[], keys: K[]): void;
}

declare module "typeshade/random" {
  export function xorshift32(state: u32): u32;
  export function hash32(x: u32): u32;
  export function uniform(word: u32): f32;
  export function fillWords(out: u32[], seed: u32): void;
  export function fillUniform(out: f32[], seed: u32): void;
}

