// `typeshade-rs/runtime`. Its functions are declared here, so that an application's `tsc` meets none of
// the module's own types.

import { createDevice as create } from "./device.js";
import { StoredProgram } from "./program.js";
import type { Device, DeviceOptions, Program } from "./types.js";

export { type ErrorKind, ShaderError } from "./error.js";
export type * from "./types.js";

/** Opens WebGPU, or the CPU where that cannot be used. From then on, calls without a resident run there. */
export function createDevice(options?: DeviceOptions): Promise<Device> {
  return create(options);
}

/** Takes a program as the compiler stores it. Nothing is downloaded or read until it is first called. */
export function load(stored: string): Program {
  return new StoredProgram(stored);
}
