// Fits the inputs of the Inputs tab, which may be those of another program, to an export.

import type { Export } from "typeshade-rs/runtime";

type Inputs = Record<string, unknown>;

/** A field of a parameter may be named as `matrix.values`, or lie within `matrix`. */
function whole(name: string): string {
  return name.replace(/\..*/, "");
}

/** Leaves out the inputs that are not taken, and adds samples of the missing ones. The notes say so. */
export function fitInputs(given: Inputs, samples: Inputs, entry: Export, exports: Export[]): { inputs: Inputs; notes: string[] } {
  // What a draw is given decides whether it goes through a vertex entry.
  const vertices = entry.kind === "fragment" ? exports.filter(({ kind }) => kind === "vertex") : [];
  const taken = new Set([entry, ...vertices].flatMap(({ inputs }) => inputs.map(({ name }) => whole(name))));
  if (vertices.length > 0) taken.add("indices");
  // With a choice of vertex entries, its own inputs are not known.
  const isTaken = (name: string) => vertices.length > 1 || taken.has(whole(name));
  const ignored = Object.keys(given).filter((name) => !isTaken(name));
  const added = Object.entries(samples).filter(([name]) => !Object.hasOwn(given, name) && !Object.hasOwn(given, whole(name)));
  const notes = [];
  if (ignored.length > 0) notes.push(`${entry.name} does not take these from the Inputs tab: ${ignored.join(", ")}.`);
  if (added.length > 0) notes.push(`It ran on samples. The Inputs tab can replace them: ${JSON.stringify({ inputs: Object.fromEntries(added) })}`);
  return { inputs: Object.fromEntries([...Object.entries(given).filter(([name]) => isTaken(name)), ...added]), notes };
}

/** Whether an export is drawn again for each frame, with the `time`. */
export function isAnimated({ kind, inputs }: Export): boolean {
  return kind === "fragment" && inputs.some(({ name, type }) => name === "time" && type === "f32");
}
