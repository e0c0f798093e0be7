// Races one kernel function, called through the npm package, against its own source run as JavaScript.
// `cargo xtask bench wasm` runs this in the npm workspace, with a folder that holds the case.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "typeshade-rs";
import { createDevice, load } from "typeshade-rs/runtime";
import { transformWithOxc } from "vite";

// In milliseconds. Both sides are compiled again as they run, and ours tunes itself too.
const WARM_UP = 1500;
const TURN = 100;
const ARRAYS = { uint8: Uint8Array, int32: Int32Array, uint32: Uint32Array, float32: Float32Array, float64: Float64Array };

const folder = process.argv[1];
const { source, entry, inputs, rounds } = JSON.parse(readFileSync(join(folder, "case.json"), "utf8"));

function read({ name, type, isArray }) {
  const numbers = new ARRAYS[type](new Uint8Array(readFileSync(join(folder, name))).buffer);
  return isArray ? numbers : numbers[0];
}

/** The inputs named `owner.field` are the fields of one parameter. */
function parameters(values, makeOwner) {
  const all = {};
  inputs.forEach(({ name }, at) => {
    const [owner, field] = name.split(".");
    if (field) (all[owner] ??= makeOwner())[field] = values[at];
    else all[owner] = values[at];
  });
  return Object.values(all);
}

/** All the numbers of a result, in order. */
function numbers(value) {
  if (value === undefined) return [];
  return typeof value === "object" ? Object.values(value).flatMap(numbers) : [Number(value)];
}

/** A function with arguments of its own. `hold` makes of a typed array what the function takes. */
async function side(run, { makeOwner = () => ({}), hold = (array) => array } = {}) {
  const originals = inputs.map(read);
  const values = await Promise.all(inputs.map((input) => (input.isArray ? hold(read(input)) : read(input))));
  const args = parameters(values, makeOwner);
  let result;
  return {
    values,
    returned: () => Float64Array.from(numbers(result)),
    /** The best time of the calls that fit a turn. */
    async bestWithin(turn) {
      let best = Infinity;
      const end = performance.now() + turn;
      do {
        for (const [at, { isRestored }] of inputs.entries()) {
          if (isRestored && ArrayBuffer.isView(values[at])) values[at].set(originals[at]);
          else if (isRestored) await values[at].write(originals[at]);
        }
        const start = performance.now();
        result = run(...args);
        if (result instanceof Promise) result = await result;
        best = Math.min(best, performance.now() - start);
      } while (performance.now() < end);
      return best;
    },
  };
}

async function plainJavaScript() {
  globalThis.clamp = (x, low, high) => Math.min(Math.max(x, low), high);
  const { code } = await transformWithOxc(source, "kernel.ts");
  const exported = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  // A class is the only other thing that a kernel exports.
  const Owner = Object.values(exported).find((value) => value !== exported[entry]);
  return side(exported[entry], { makeOwner: () => new Owner() });
}

const { stored } = compile(source);
const device = await createDevice({ tier: "cpu" });
const kernel = load(stored).function(entry);
const sides = {
  plain: await plainJavaScript(),
  copied: await side(kernel),
  resident: await side(kernel, { hold: (array) => device.array(array) }),
};

const times = { first: await sides.copied.bestWithin(0) };
for (const each of Object.values(sides)) await each.bestWithin(WARM_UP);
for (let round = 0; round < rounds; round++) {
  for (const [name, each] of Object.entries(sides)) {
    times[name] = Math.min(times[name] ?? Infinity, await each.bestWithin(TURN));
  }
}
for (const [name, { values, returned }] of Object.entries(sides)) {
  writeFileSync(join(folder, `return.${name}`), returned());
  for (const [at, input] of inputs.entries()) {
    if (!input.isArray) continue;
    const array = ArrayBuffer.isView(values[at]) ? values[at] : await values[at].read();
    writeFileSync(join(folder, `${input.name}.${name}`), array);
  }
}
console.log(JSON.stringify(times));
