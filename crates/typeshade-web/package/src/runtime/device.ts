// Opens devices, and knows the one that calls use by default.

import { DeviceHandle, ResidentHandle } from "../../wasm/runtime.js";
import { toConsole } from "./console.js";
import { ShaderError } from "./error.js";
import { suspension } from "./host.js";
import { Held, atOnce, loaded } from "./module.js";
import { KeptArray, KeptTexture } from "./resident.js";
import { snapshot } from "./snapshot.js";
import type { Copy, Device, DeviceOptions, Picture, Pixels, Resident, ResidentTexture, Tier, TypedArrayClass } from "./types.js";

/**
 * wgpu adopts no device or buffer that it has not asked for. So for the span of one synchronous call,
 * the method that it asks gives the application's own.
 */
function answering<T>(object: object, method: string, answer: unknown, ask: () => T): T {
  const own = Object.getOwnPropertyDescriptor(object, method);
  Object.defineProperty(object, method, { value: () => answer, configurable: true });
  try {
    return ask();
  } finally {
    if (own === undefined) Reflect.deleteProperty(object, method);
    else Object.defineProperty(object, method, own);
  }
}

function isA(value: unknown, name: string): boolean {
  return Object.prototype.toString.call(value) === `[object ${name}]`;
}

export class OpenDevice implements Device {
  readonly tier: Tier;
  readonly gpu: GPUDevice | undefined;
  readonly handle: Held<DeviceHandle>;

  constructor(tier: Tier, handle: DeviceHandle) {
    this.tier = tier;
    this.gpu = handle.gpu() as GPUDevice | undefined;
    this.handle = new Held(handle);
  }

  #make(resident: (device: DeviceHandle) => ResidentHandle): ResidentHandle {
    const device = this.handle.value;
    return atOnce(() => resident(device));
  }

  array<Data>(data: Data): Resident<Copy<Data>> {
    return new KeptArray(this, this.#make(() => ResidentHandle.array(Array.isArray(data) ? snapshot(data) : data)));
  }

  zeros<Data>(length: number, type?: TypedArrayClass<Data>): Resident<Copy<Data>> {
    return new KeptArray(this, this.#make(() => ResidentHandle.zeros(length, nameOf(type))));
  }

  wrap<Data>(buffer: GPUBuffer, type?: TypedArrayClass<Data>): Resident<Copy<Data>> {
    if (!isA(buffer, "GPUBuffer")) throw new ShaderError({ kind: "input", message: "input `buffer`: expected a GPUBuffer" });
    const wrap = () => this.#make((device) => ResidentHandle.wrap(device, buffer.size, buffer.usage, nameOf(type)));
    return new KeptArray(this, answering(this.gpu ?? {}, "createBuffer", buffer, wrap));
  }

  texture(source: Pixels | Picture): ResidentTexture {
    return new KeptTexture(this, this.#make(() => ResidentHandle.texture(source)));
  }
}

function nameOf(type: TypedArrayClass<unknown> | undefined): string | undefined {
  return type === undefined ? undefined : typeof type === "function" ? type.name : typeof type;
}

async function onGpu(isStrict: boolean, shared: GPUDevice | undefined, log: object): Promise<OpenDevice> {
  const gpu = globalThis.navigator?.gpu as GPU | undefined;
  if (gpu === undefined || suspension === undefined || !("window" in globalThis || "WorkerGlobalScope" in globalThis)) {
    const lack = gpu === undefined ? "WebGPU" : "WebGPU in a browser with JavaScript Promise Integration";
    throw new ShaderError({ kind: "gpu", message: `there is no ${lack} here; use the \`cpu\` tier` });
  }
  const open = () => DeviceHandle.onGpu(isStrict, log as () => void);
  if (shared === undefined) return new OpenDevice("gpu", await open());
  const adapter = { features: shared.features, limits: shared.limits, info: shared.adapterInfo, requestDevice: async () => shared };
  return new OpenDevice("gpu", await answering(gpu, "requestAdapter", Promise.resolve(adapter), open));
}

function faultOf({ tier, device, onLog }: DeviceOptions): string | undefined {
  if (![undefined, "gpu", "cpu", "oracle"].includes(tier)) return "`tier`: expected one of gpu, cpu, oracle";
  if (device !== undefined && !isA(device, "GPUDevice")) return "`device`: expected a GPUDevice";
  if (device !== undefined && (tier ?? "gpu") !== "gpu") return "`device`: only the `gpu` tier takes one";
  return onLog === undefined || typeof onLog === "function" ? undefined : "`onLog`: expected a function";
}

async function openDevice(options: DeviceOptions): Promise<OpenDevice> {
  const fault = isA(options, "GPUDevice") ? "`options`: pass a GPUDevice as `{ device }`" : faultOf(options);
  if (fault !== undefined) throw new ShaderError({ kind: "input", message: `input ${fault}` });
  const { tier, device, onLog = toConsole } = options;
  await loaded();
  const onCpu = () => new OpenDevice(tier ?? "cpu", DeviceHandle.onCpu(tier === "oracle", onLog));
  if (tier === "gpu" || device !== undefined) return onGpu(tier === "gpu", device, onLog);
  return tier === undefined ? onGpu(false, undefined, onLog).catch(onCpu) : onCpu();
}

let newest: OpenDevice | undefined;
let onDemand: OpenDevice | undefined;

export async function createDevice(options: DeviceOptions = {}): Promise<Device> {
  return (newest = await openDevice(options));
}

/** The device of a call that is being made now, if one has been chosen or created. */
export function chosenDevice(device: Device | undefined): OpenDevice | undefined {
  if (device === undefined || device instanceof OpenDevice) return device ?? newest;
  throw new ShaderError({ kind: "input", message: "input `device`: expected what `await createDevice()` gives" });
}

function forget(device: OpenDevice): void {
  if (onDemand === device) onDemand = undefined;
  // Its loss would call back into an instance that is gone.
  if (device.handle.isAlive) device.gpu?.destroy();
}

/** Does some work, within a turn, for an application that creates no device. One that is lost is replaced. */
export async function withDeviceOnDemand<T>(work: (device: OpenDevice) => Promise<T>): Promise<T> {
  if (!onDemand?.handle.isAlive) {
    const opened = (onDemand = await openDevice({}));
    void opened.gpu?.lost.then(() => forget(opened));
  }
  const device = onDemand;
  try {
    return await work(device);
  } catch (error) {
    // The browser does not count a device as lost when it has refused queued work.
    if (error instanceof ShaderError && error.kind === "lost") forget(device);
    throw error;
  }
}
