// Runs programs, in a worker that the page can end at any time.

import { expose, transfer } from "comlink";
import { createDevice, type Device, type DrawOptions, type Export, load, type Log, type Program, ShaderError, type Tier, type Workgroups } from "typeshade-rs/runtime";
import { fitInputs, isAnimated } from "./inputs.ts";

/** The JSON of the Inputs tab. */
interface Settings {
  inputs?: Record<string, unknown>;
  size?: [number, number];
  draw?: DrawOptions;
  workgroups?: Workgroups;
}

/** A picture, or the text of each value by its name. */
export type Frame = { picture: ImageData } | { values: [string, string][] };

const SETTINGS = ["inputs", "size", "draw", "workgroups"];
const MOST_LOGS = 200;
const MOST_SIDE = 4096;
const MOST_CHARACTERS = 2000;
/** What is run unless the user chooses, the likeliest first. */
const KINDS: Export["kind"][] = ["fragment", "kernel", "compute", "function", "vertex"];

const devices: Partial<Record<Tier, Promise<Device>>> = {};
let program: Program | undefined;
let job: { program: Program; entry: Export; exports: Export[]; settings: Settings; notes: string[] } | undefined;
let logsLeft = 0;

/** Logs go out as they come, since the run may never end. */
function onLog({ method, text }: Pick<Log, "method" | "text">): void {
  if (logsLeft-- <= 0) return;
  postMessage({ log: logsLeft > 0 ? { method, text } : { method: "info", text: "Later logs are left out." } });
}

function parse(text: string): Settings {
  let settings: Settings;
  try {
    settings = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw new Error(`The Inputs tab is not JSON: ${error instanceof Error ? error.message : ""}`, { cause: error });
  }
  if (typeof settings !== "object" || settings === null || Object.keys(settings).some((key) => !SETTINGS.includes(key))) {
    throw new Error(`The Inputs tab takes an object with any of "${SETTINGS.join('", "')}".`);
  }
  const { size = [1, 1] } = settings;
  if (!Array.isArray(size) || size.length !== 2 || !size.every((side) => Number.isInteger(side) && side > 0 && side <= MOST_SIDE)) {
    throw new Error(`"size" takes a width and a height from 1 to ${MOST_SIDE}.`);
  }
  return settings;
}

function shown([name, value]: [string, unknown]): [string, string] {
  const text = JSON.stringify(value).replaceAll(",", ", ");
  return [name, text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)} …` : text];
}

function pointToInputs(error: unknown): never {
  if (!(error instanceof ShaderError && error.kind === "input")) throw error;
  throw new Error(`${error.message}\nSet it in the Inputs tab.`, { cause: error });
}

function deviceOf(tier: Tier): Promise<Device> {
  return (devices[tier] ??= createDevice({ tier, onLog }));
}

const runner = {
  /** Only the runtime knows all that it needs of a browser. */
  hasGpu: (): Promise<boolean> => deviceOf("gpu").then(() => true, () => false),

  /** Loads a program, and chooses the export to run. */
  async load(stored: string, wanted: string) {
    program?.destroy();
    program = load(stored);
    const exports = await program.describe();
    const entry = exports.find(({ name }) => name === wanted) ?? KINDS.flatMap((kind) => exports.filter((it) => it.kind === kind))[0];
    job = entry && { program, entry, exports, settings: {}, notes: [] };
    return { names: exports.map(({ name }) => name), entry: entry?.name, isAnimated: entry !== undefined && isAnimated(entry) };
  },

  configure(text: string, samples: Record<string, unknown>): void {
    if (!job) return;
    const settings = parse(text);
    const given = { ...settings.inputs, ...(isAnimated(job.entry) && { time: 0 }) };
    const { inputs, notes } = fitInputs(given, samples, job.entry, job.exports);
    job.settings = { ...settings, inputs, workgroups: job.entry.kind === "compute" ? (settings.workgroups ?? 1) : undefined };
    job.notes = notes;
  },

  /** Runs it once. An animated one takes the `time`. */
  async frame(tier: Tier, logs: boolean, time?: number): Promise<Frame> {
    if (!job) throw new Error("Export a function or an entry to run it.");
    const { size = [512, 512], draw, workgroups, inputs: given } = job.settings;
    const inputs = { ...structuredClone(given), ...(time === undefined ? {} : { time }) };
    const device = await deviceOf(tier);
    logsLeft = logs ? MOST_LOGS : 0;
    for (const text of job.notes) onLog({ method: "info", text });
    if (job.entry.kind === "fragment") {
      const picture = new ImageData(...size);
      await job.program.function(job.entry.name).on(device)(picture, inputs, draw).catch(pointToInputs);
      return transfer({ picture }, [picture.data.buffer]);
    }
    const { result, outputs } = await job.program.run(job.entry.name, inputs, { workgroups, device }).catch(pointToInputs);
    const values = Object.entries(outputs);
    if (result !== undefined && result !== null) values.unshift(["return", result]);
    return { values: values.map(shown) };
  },
};

export type Runner = typeof runner;

expose(runner);
