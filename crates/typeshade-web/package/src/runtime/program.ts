// A stored program, and a function for each of its exports.

import { ProgramHandle } from "../../wasm/runtime.js";
import { drawOn } from "./canvas.js";
import { type OpenDevice, chosenDevice, withDeviceOnDemand } from "./device.js";
import { ShaderError } from "./error.js";
import { Held, inTurn, perform } from "./module.js";
import { deviceAmong } from "./resident.js";
import type { Device, DrawOptions, Export, Program, Report, ShaderFunction, Workgroups } from "./types.js";

/** One version of a program. A call keeps the one that was current when it was made. */
class Version {
  readonly #stored: string;
  #handle: Held<ProgramHandle> | undefined;
  fragments: string[] = [];

  constructor(stored: string) {
    if (typeof stored !== "string") {
      const message = "input `stored`: expected the `stored` of a compiled program; one with errors has none, so check `ok` and `diagnostics`";
      throw new ShaderError({ kind: "input", message });
    }
    this.#stored = stored;
  }

  /** Reads it if need be, within a turn. */
  async handle(): Promise<ProgramHandle> {
    if (!this.#handle?.isAlive) {
      this.#handle = new Held(await perform<ProgramHandle>(ProgramHandle.load(this.#stored)));
      this.fragments = this.#handle.value.fragments();
    }
    return this.#handle.value;
  }

  free(): void {
    const free = () => {
      this.#handle?.value.free();
      this.#handle = undefined;
    };
    inTurn(free).catch(() => {});
  }
}

function draw(handle: ProgramHandle, name: string, device: OpenDevice, [target, inputs, given]: unknown[]): Promise<void> {
  const options = given as DrawOptions | undefined;
  const named = typeof options?.vertex === "function" ? { ...options, vertex: options.vertex.name } : options;
  return drawOn(target, device, options?.show !== false, (surface, pixels) =>
    perform(handle.draw(name, device.handle.value, surface, pixels, inputs, named)),
  );
}

export class StoredProgram implements Program {
  lastCalled = -Infinity;
  #version: Version;

  constructor(stored: string) {
    this.#version = new Version(stored);
  }

  async #use<T>(wanted: Device | undefined, work: (handle: ProgramHandle, device: OpenDevice) => Promise<T>): Promise<T> {
    this.lastCalled = performance.now();
    const version = this.#version;
    const device = chosenDevice(wanted);
    return inTurn(async () => {
      const handle = await version.handle();
      return device ? work(handle, device) : withDeviceOnDemand((opened) => work(handle, opened));
    });
  }

  function(name: string, bound?: Device): ShaderFunction<(...args: unknown[]) => Promise<unknown>> {
    const call = async (...args: unknown[]) => {
      const version = this.#version;
      return this.#use(bound ?? deviceAmong(args), (handle, device) =>
        version.fragments.includes(name) ? draw(handle, name, device, args) : perform(handle.call(name, device.handle.value, args)),
      );
    };
    Object.defineProperty(call, "name", { value: name });
    return Object.assign(call, { on: (device: Device) => this.function(name, device) });
  }

  describe(): Promise<Export[]> {
    const version = this.#version;
    return inTurn(async () => perform((await version.handle()).describe()));
  }

  run(name: string, inputs: object = {}, options: { workgroups?: Workgroups; device?: Device } = {}): Promise<Report> {
    return this.#use(options.device, (handle, device) => perform(handle.run(name, device.handle.value, inputs, options.workgroups)));
  }

  replace(stored: string): void {
    const version = new Version(stored);
    this.destroy();
    this.#version = version;
  }

  destroy(): void {
    this.#version.free();
  }
}
