// Arrays and textures that stay on their device.

import type { DeviceHandle, ResidentHandle } from "../../wasm/runtime.js";
import { noteResident } from "./collection.js";
import { pixelsOf, residents } from "./host.js";
import { Held, inTurn, perform } from "./module.js";
import { snapshot } from "./snapshot.js";
import type { Device, GpuBuffer, Picture, Pixels, Resident, ResidentTexture } from "./types.js";

class Kept {
  readonly device: Device;
  protected readonly home: Held<DeviceHandle>;
  protected readonly handle: Held<ResidentHandle>;

  constructor(device: Device & { handle: Held<DeviceHandle> }, handle: ResidentHandle) {
    this.device = device;
    this.home = device.handle;
    this.handle = new Held(handle);
    residents.set(this, this.handle);
    noteResident(handle);
  }

  destroy(): void {
    inTurn(() => perform(this.handle.value.destroy(this.home.value))).catch(() => {});
  }

  [Symbol.dispose](): void {
    this.destroy();
  }
}

export class KeptArray<Data> extends Kept implements Resident<Data> {
  readonly length = this.handle.value.length();

  read(start = 0, end?: number): Promise<Data> {
    return inTurn(() => perform(this.handle.value.read(start, end)));
  }

  async write(data: ArrayLike<unknown>, first = 0): Promise<void> {
    const copy = snapshot(data);
    await inTurn(() => perform(this.handle.value.write(copy, first)));
  }

  buffer(): Promise<GpuBuffer> {
    return inTurn(() => perform(this.handle.value.buffer(this.home.value)));
  }
}

export class KeptTexture extends Kept implements ResidentTexture {
  read(): Promise<Required<Pixels>> {
    return inTurn(() => perform(this.handle.value.read(0, undefined)));
  }

  async write(source: Pixels | Picture): Promise<void> {
    const copy = pixelsOf(source) ?? snapshot(source);
    await inTurn(() => perform(this.handle.value.write(copy, 0)));
  }
}

/** The device of the first resident among some arguments, or in the own properties of the objects among them. */
export function deviceAmong(values: readonly unknown[], depth = 3): Device | undefined {
  for (const value of values) {
    if (value instanceof Kept) return value.device;
    // Lists and built-in objects hold none, and may be large.
    const holdsInputs = depth > 0 && typeof value === "object" && value !== null && Object.prototype.toString.call(value) === "[object Object]";
    const device = holdsInputs ? deviceAmong(Object.values(value), depth - 1) : undefined;
    if (device !== undefined) return device;
  }
  return undefined;
}
