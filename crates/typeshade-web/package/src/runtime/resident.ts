// Arrays and textures that stay on their device.

import type { DeviceHandle, ResidentHandle } from "../../wasm/runtime.js";
import { pixelsOf, residents } from "./host.js";
import { inTurn, perform } from "./module.js";
import type { Device, GpuBuffer, Picture, Pixels, Resident, ResidentTexture } from "./types.js";

/** A deep copy, which the application cannot change while it waits for its turn. */
export function snapshot<T>(data: T): T {
  // A clone of a view would take all of its buffer along.
  if (ArrayBuffer.isView(data) && "length" in data) return Reflect.construct(data.constructor, [data]) as T;
  return structuredClone(data);
}

class Kept {
  readonly device: Device;
  protected readonly home: DeviceHandle;
  protected readonly handle: ResidentHandle;

  constructor(device: Device & { handle: DeviceHandle }, handle: ResidentHandle) {
    this.device = device;
    this.home = device.handle;
    this.handle = handle;
    residents.set(this, handle);
  }

  destroy(): void {
    inTurn(() => perform(this.handle.destroy(this.home))).catch(() => {});
  }
}

export class KeptArray<Data> extends Kept implements Resident<Data> {
  readonly length = this.handle.length();

  read(start = 0, end?: number): Promise<Data> {
    return inTurn(() => perform(this.handle.read(start, end)));
  }

  async write(data: ArrayLike<unknown>, first = 0): Promise<void> {
    const copy = snapshot(data);
    await inTurn(() => perform(this.handle.write(copy, first)));
  }

  buffer(): Promise<GpuBuffer> {
    return inTurn(() => perform(this.handle.buffer(this.home)));
  }
}

export class KeptTexture extends Kept implements ResidentTexture {
  read(): Promise<Required<Pixels>> {
    return inTurn(() => perform(this.handle.read(0, undefined)));
  }

  async write(source: Pixels | Picture): Promise<void> {
    const copy = pixelsOf(source) ?? snapshot(source);
    await inTurn(() => perform(this.handle.write(copy, 0)));
  }
}

/** The device of the first resident among some arguments, or within their lists and objects of inputs. */
export function deviceAmong(values: readonly unknown[], depth = 3): Device | undefined {
  for (const value of values) {
    if (value instanceof Kept) return value.device;
    const holdsInputs = depth > 0 && typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
    const device = holdsInputs ? deviceAmong(Object.values(value), depth - 1) : undefined;
    if (device !== undefined) return device;
  }
  return undefined;
}
