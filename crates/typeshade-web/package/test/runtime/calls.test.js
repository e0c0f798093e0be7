// Calls with JavaScript values, on every tier.

import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { createDevice, load } from "typeshade-rs/runtime";
import { PLACES, isQuick, store } from "./places.js";

const SOURCE = `"use typeshade";
interface Ball { at: vec3; speed: f32 }
interface Bag { ball?: Ball; pair: [vec2, f32]; trail: array<vec2, 2> }
interface Rod { diffusivity: f32; spacing: f32 }
interface Tally { count: atomic<u32>; seen: array<u32> }
declare const tally: storage<Tally, "read_write">;
declare const total: storage<atomic<u32>, "read_write">;
declare const photo: texture_2d<f32>;
declare const copied: texture_storage_2d<"rgba8unorm", "write">;

export function diffuse(now: array<f32>, next: array<f32>, rod: Rod, dt: f32): f32 {
  let hottest: f32 = 0;
  for (let i: u32 = 1; i < now.length - 1; i++) {
    next[i] = now[i] + (rod.diffusivity * dt * (now[i - 1] - 2 * now[i] + now[i + 1])) / (rod.spacing * rod.spacing);
    hottest = max(hottest, next[i]);
  }
  return hottest;
}
export function scale(xs: array<f32>, k: f32): void {
  for (let i: u32 = 0; i < xs.length; i++) xs[i] *= k;
}
export function fall(balls: array<Ball>): void {
  for (let i: u32 = 0; i < balls.length; i++) balls[i].at.y -= balls[i].speed;
}
export function lower(now: array<Ball>, next: array<Ball>): void {
  for (let i: u32 = 0; i < now.length; i++) next[i].at.y = now[i].at.y - 1;
}
export function keepPositive(xs: array<f32>, kept: array<f32>): void {
  for (const x of xs) if (x > 0) kept.push(x);
}
export function shake(bags: array<Bag>): void {
  for (let i: u32 = 0; i < bags.length; i++) {
    const ball = bags[i].ball;
    if (ball !== undefined) bags[i].ball = { at: ball.at + vec3(0, 1, 0), speed: ball.speed };
    bags[i].pair[0].x += 1;
    bags[i].trail[1] = vec2(7);
  }
}
export function invert(bytes: Uint8Array): void {
  for (let i: u32 = 0; i < bytes.length; i++) bytes[i] = 255 - bytes[i];
}
export function turned(m: mat2, ball: Ball): Ball {
  return { at: vec3(m * ball.at.xy, 0), speed: ball.speed };
}
export function gather(xs: array<f32>, from: array<u32>, out: array<f32>): void {
  for (let i: u32 = 0; i < out.length; i++) out[i] = xs[from[i]];
}
export function digits(n: u32, most?: u32): u32[] {
  const all: array<u32, 4> = [];
  for (let left = n; left > 0 && all.length < (most ?? 4); left = Math.floor(left / 10)) all.push(left % 10);
  return all;
}
export function squares(xs: array<f32>): array<f32> {
  const all = new Float32Array(xs.length);
  for (let i: u32 = 0; i < xs.length; i++) all[i] = xs[i] * xs[i];
  return all;
}
export function tell(x: f32): void {
  console.warn("100%d of", x, vec2(1, 2));
}
@compute([4]) export function count(@builtin("global_invocation_id") id: vec3u): void {
  atomicAdd(tally.count, 1);
  atomicAdd(total, id.x);
  tally.seen[id.x] = id.x + 1;
}
@compute([2]) export function copy(@builtin("global_invocation_id") id: vec3u): void {
  textureStore(copied, id.xy, textureLoad(photo, id.xy, 0).bgra);
}
`;
const stored = store(SOURCE, { path: "calls.shade.ts" });
const lineOf = (/** @type {string} */ text) => SOURCE.split("\n").findIndex((line) => line.includes(text)) + 1;

for (const { name, tier, skip, open } of PLACES) {
  describe(`on ${name}`, { skip }, () => {
    /** @type {import("./places.js").Place} */
    let place;
    before(async () => (place = await open()));
    after(() => place.close());
    /** @param {string} title @param {import("./places.js").Piece} piece @param {unknown} expected */
    const gives = (title, piece, expected) => test(title, async () => assert.deepEqual(await place.run(stored, piece), expected));

    gives("a kernel function fills a typed array, and only the part that it is a view of", async ({ shader }) => {
      const all = new Float32Array(7).fill(-1);
      const hottest = await shader.diffuse(Float32Array.of(0, 0, 8, 0, 0), all.subarray(1, 6), { diffusivity: 1, spacing: 2 }, 1);
      return [hottest, [...all]];
    }, [4, [-1, -1, 2, 4, 2, -1, -1]]);

    gives("bytes need not start or end at a word", async ({ shader }) => {
      const bytes = Uint8Array.of(1, 2, 3, 4, 5);
      await shader.invert(bytes.subarray(1, 4));
      await shader.invert(new Uint8Array(0));
      return [...bytes];
    }, [1, 253, 252, 251, 5]);

    gives("objects go in and come back, and an element that stands in two places is two values", async ({ shader }) => {
      const ball = { at: [1, 5, 0], speed: 2, name: "red" };
      const balls = [ball, ball, { at: Float32Array.of(0, 1, 0), speed: 1 }];
      await shader.fall(balls);
      return [balls.map(({ at }) => at[1]), ball.at, await shader.turned(Float32Array.of(0, 1, -1, 0), ball)];
    }, [[3, 3, 0], [1, 5, 0], { at: [-5, 1, 0], speed: 2 }]);

    gives("objects are filled in place, unless they are frozen or another argument holds them", async ({ shader }) => {
      class Ball {
        #at = [0, 5, 0];
        get at() { return [...this.#at]; }
        set at(at) { this.#at = at; }
        get speed() { return 1; }
      }
      const [at, lent] = [Float32Array.of(0, 5, 0), { at: [0, 5, 0], speed: 1 }];
      const first = [{ at, speed: 2, name: "red" }, new Ball(), Object.freeze({ at: Object.freeze([0, 5, 0]), speed: 3, name: "ice" })];
      const [balls, copies] = [/** @type {any[]} */ ([...first]), [lent]];
      await shader.fall(balls);
      await shader.lower([lent], copies);
      return [balls.map((ball, n) => [ball === first[n], ball.at[1], ball.name ?? ""]), at[1], lent.at[1], copies[0]?.at[1]];
    }, [[[true, 3, "red"], [true, 4, ""], [false, 2, "ice"]], 3, 5, 4]);

    gives("optionals and tuples are filled in place too, and a shared list is copied", async ({ shader }) => {
      const [at, pair, trail] = [[0, 5, 0], [[1, 2], 3], [[1, 1], [0, 0]]];
      const bags = [{ ball: { at, speed: 1 }, pair, trail }, { pair: [[0, 0], 0], trail }];
      await shader.shake(bags);
      return [at, pair, trail, bags[1]?.trail];
    }, [[0, 6, 0], [[2, 2], 3], [[1, 1], [0, 0]], [[1, 1], [7, 7]]]);

    gives("an array of numbers comes back typed, a stack as a list, and an optional may be left out", async ({ shader }) => {
      const squares = await shader.squares([2, 3]);
      return [squares instanceof Float32Array, [...squares], await shader.digits(123), await shader.digits(123, 1)];
    }, [true, [4, 9], [3, 2, 1], [3]]);

    gives("a plain array grows, and a list goes on where it was", async ({ shader }) => {
      const [plain, kept] = [[9], { list: new Float32Array(4), length: 0 }];
      const { lengths } = await shader.keepPositive([1, -2, 3], plain);
      for (const xs of [[4, -1], [5, 6]]) await shader.keepPositive(xs, kept);
      return [lengths, plain, kept.length, [...kept.list]];
    }, [{ kept: 3 }, [9, 1, 3], 3, [4, 5, 6, 0]]);

    gives("an entry writes its bindings, directly or with counts from a resident", async ({ shader, device }) => {
      const seen = new Uint32Array(8);
      const inputs = { tally: { count: 10, seen }, total: 0 };
      await shader.count(1, inputs);
      await shader.count(device.array(Uint32Array.of(2, 1, 1)), inputs);
      return [inputs.tally.count, inputs.total, [...seen]];
    }, [22, 34, [1, 2, 3, 4, 5, 6, 7, 8]]);

    gives("pixels and resident textures are read and written", async ({ shader, device }) => {
      const photo = { width: 2, height: 1, data: Uint8ClampedArray.of(1, 2, 3, 4, 50, 60, 70, 80) };
      const [copied, kept] = [{ width: 2, height: 1, data: new Uint8Array(8) }, device.texture({ width: 2, height: 1 })];
      await shader.copy(1, { photo, copied });
      await shader.copy(1, { photo: device.texture(copied), copied: kept });
      return [[...copied.data], Array.from((await kept.read()).data)];
    }, [[3, 2, 1, 4, 70, 60, 50, 80], [1, 2, 3, 4, 50, 60, 70, 80]]);

    gives("resident arrays keep their contents between calls, and are read and written in parts", async ({ shader, device }) => {
      const [xs, out, balls] = [device.array(Float32Array.of(1, 2, 3)), device.zeros(2), device.array([{ at: [0, 9, 0], speed: 2 }])];
      await shader.scale(xs, 2);
      await xs.write([10], 1);
      await shader.gather(xs, [2, 1], out);
      for (let step = 0; step < 3; step++) await shader.fall(balls);
      return [xs.length, [...(await xs.read(1))], [...(await out.read())], await balls.read()];
    }, [3, [10, 6], [6, 10], [{ at: [0, 3, 0], speed: 2 }]]);

    gives("zeros may be written before any call has laid them out", async ({ shader, device }) => {
      const balls = device.zeros(2);
      await balls.write([{ at: [0, 1, 0], speed: 3 }], 1);
      await shader.fall(balls);
      return balls.read();
    }, [{ at: [0, 0, 0], speed: 0 }, { at: [0, -2, 0], speed: 3 }]);

    gives("a typed array that is written to zeros leaves their length in elements", async ({ shader, device }) => {
      const [balls, xs] = [device.zeros(3), device.zeros(3)];
      await balls.write(Float32Array.of(0, 5, 0, 2), 2);
      await xs.write(Uint32Array.of(7), 1);
      await shader.fall(balls);
      const words = await xs.read();
      return [await balls.read(1), words.constructor.name, [...words]];
    }, [[{ at: [0, 0, 0], speed: 0 }, { at: [0, 3, 0], speed: 2 }], "Uint32Array", [0, 7, 0]]);

    gives("an array with no layout is read as whole copies", async ({ device }) => {
      const balls = /** @type {any} */ (device.zeros(3));
      await balls.write([{ at: [1, 2, 3], speed: 4 }], 2);
      const [first, second, third] = await balls.read();
      first.at[0] = third.at[0] = 9;
      return [second, await balls.read(2)];
    }, [{ at: [0, 0, 0], speed: 0 }, [{ at: [1, 2, 3], speed: 4 }]]);

    gives("a resident takes the objects that a call takes", async ({ shader, device }) => {
      class Ball {
        #at = new Float32Array(1000).fill(5).subarray(1, 4);
        speed = 1;
        get at() { return this.#at; }
        get twin() { return new Ball(); }
        get broken() { throw new Error("unread"); }
      }
      const plain = { at: [0, 0, 0], speed: 2, bounce() {}, all: /** @type {unknown[]} */ ([]) };
      plain.all.push(plain, new Proxy({ ...plain }, {}), new Ball());
      const balls = device.array(new Proxy(plain.all, {}));
      plain.speed = 100;
      await shader.fall(balls);
      return (await balls.read()).map((/** @type {any} */ { at }) => at[1]);
    }, [-2, -2, 4]);

    gives("a texture is read in the class of its channels", async ({ device }) => {
      const formats = ["bgra8unorm", "rgba8snorm", "rgba8uint", "rgba16sint", "rgba16float", "r32sint", "rg32uint", "r32float"];
      return Promise.all(formats.map(async (format) => (await device.texture({ width: 1, height: 1, format }).read()).data.constructor.name));
    }, ["Uint8ClampedArray", "Int8Array", "Uint8Array", "Int16Array", "Uint16Array", "Int32Array", "Uint32Array", "Float32Array"]);

    gives("calls that overlap run in order, and one that fails stops no other", async ({ shader, device }) => {
      const [xs, kept] = [Float32Array.of(1, 2), device.array(Float32Array.of(1))];
      const calls = [shader.scale(xs, 2), shader.scale(kept, 5), kept.read(), shader.scale(xs), shader.scale(xs, 3), kept.write([7]), kept.read()];
      const settled = await Promise.allSettled(calls);
      return [[...xs], settled.map((it) => (it.status === "fulfilled" ? (it.value?.[0] ?? "done") : "failed"))];
    }, [[6, 12], ["done", "done", 5, "failed", "done", "done", 7]]);

    gives("a long run of queued calls loses none", async ({ shader, device }) => {
      const xs = device.array(new Float32Array(100).fill(3));
      for (let step = 0; step < 601; step++) await shader.scale(xs, -1);
      return [...new Set(await xs.read())];
    }, [-3]);

    gives("a log has its values and its line", async ({ shader, logs }) => (await shader.tell(0.1), logs), [
      { method: "warn", values: ["100%d of", 0.1, [1, 2]], text: `calls.shade.ts:${lineOf("console.warn")} warn: 100%d of 0.1 [1, 2]`, tier, file: "calls.shade.ts", line: lineOf("console.warn"), column: 3 },
    ]);

    gives("a trap is an error with its line, also when a read brings it", async ({ shader, device, ShaderError }) => {
      const out = device.zeros(1);
      const errors = [
        await shader.gather([1], [7], [0]).catch((/** @type {unknown} */ error) => error),
        await shader.gather([1], [7], out).then(() => out.read()).catch((/** @type {unknown} */ error) => error),
      ];
      return errors.map((error) => [error instanceof ShaderError, error.kind, error.file, error.line, /index 7 is out of range/.test(error.message)]);
    }, Array.from({ length: 2 }, () => [true, "trap", "calls.shade.ts", lineOf("xs[from[i]]"), true]));

    gives("a wrong argument is named, with what is expected", async ({ shader, device }) => {
      const [xs, rod, balls, gone] = [new Float32Array(4), { diffusivity: 1, spacing: 1 }, device.array([{ at: [0, 0, 0], speed: 0 }]), device.zeros(1)];
      await shader.fall(balls);
      gone.destroy();
      const wrong = [
        () => shader.scale(xs),
        () => shader.scale(new Float64Array(1), 1),
        () => shader.scale(xs, "2"),
        () => shader.scale(xs, 1, 2),
        () => shader.scale(xs, 1, { k2: 1 }),
        () => shader.scale(Object.freeze([1]), 1),
        () => shader.scale(balls, 1),
        () => shader.scale(gone, 1),
        () => shader.diffuse(xs, xs.subarray(2), rod, 1),
        () => shader.diffuse(xs, [0], { diffusivity: 1 }, 1),
        () => shader.fall([{ at: [1, 2], speed: 0 }]),
        () => shader.fall(new Float64Array(2)),
        () => shader.scale(Promise.resolve(xs), 1),
        () => shader.scale(xs.buffer, 1),
        () => shader.gather(xs, [-1], [0]),
        () => shader.count(1.5),
        () => shader.copy(1, { photo: { width: 2, height: 2, data: new Uint8Array(4) } }),
        () => balls.read(0, 2),
        () => device.zeros(2 ** 31, Float32Array),
        () => shader.scale({ get zeros() { throw new Error("my own"); } }, 1),
      ];
      const messages = [];
      for (const call of wrong) messages.push(await Promise.resolve().then(call).then(() => "no error", (error) => error.message));
      return messages;
    }, [
      "input `k`: it is missing; expected f32",
      "input `xs`: array<f32> takes Float32Array, but this is Float64Array",
      'input `k`: expected a number for f32, but found "2"',
      "input `arguments`: expected at most an object of bindings after `scale(xs, k)`, but found 2",
      "input `k2`: there is no such parameter, binding or override; the inputs are `xs`, `k`",
      "input `xs`: it is written, so it must not be frozen",
      "input `xs`: expected array<f32>, but an earlier call laid this array out for Ball; make another",
      "input `xs`: it has been destroyed",
      "input `next`: it is the same array as `now`, and one of them is written; pass a copy",
      "input `rod.spacing`: it is missing; expected f32",
      "input `balls[0].at`: expected a list of 3 for vec3, but found a list of 2",
      "input `balls`: array<Ball> takes Float32Array, but this is Float64Array",
      "input `xs`: expected array<f32>, but found an object of class Promise; await it",
      "input `xs`: expected array<f32>, but found an object of class ArrayBuffer; pass a typed array that views it",
      "input `from[0]`: expected a u32, a whole number from 0 to 4294967295, but found -1",
      "input `workgroups`: expected a whole number, a list of up to three, or a resident array of three, but found 1.5",
      "input `photo.data`: expected 16 bytes for that size of rgba8unorm, but found Uint8Array(4)",
      "input `range`: 0 up to 2 is not within the array's 1 elements",
      "input `length`: WebAssembly's memory has no room for its 8589934592 bytes; use parts, or `destroy()` the residents that are no longer needed",
      "my own",
    ]);

    gives("`run` takes and gives the JSON of the command line", ({ program }) => program.run("scale", { xs: [1, "Infinity"], k: 2 }), {
      result: null, outputs: { xs: [2, "Infinity"] }, lengths: {}, tier, loops: [{ line: lineOf("xs[i] *= k"), parallel: true, tier }],
    });
  });
}

test("logs reach the console by default, and a label is no format", async (context) => {
  const warn = context.mock.method(console, "warn", () => {});
  await load(stored).function("tell").on(await createDevice())(2);
  assert.deepEqual(warn.mock.calls[0]?.arguments, [`calls.shade.ts:${lineOf("console.warn")}`, "100%d of", 2, [1, 2]]);
});

test("a replaced program runs its new code, after the calls that were already made", async () => {
  const [first, second] = [1, 2].map((n) => store(`"use typeshade"; export function version(): u32 { return ${n}; }`));
  const program = load(String(first));
  const version = program.function("version");
  const earlier = version();
  program.replace(String(second));
  assert.deepEqual([await earlier, await version()], [1, 2]);
});

test("a stored program has the options that it was compiled with", async () => {
  const out = [0];
  await load(store(SOURCE, { outOfRange: "clamp" })).function("gather")([1, 2], [7], out);
  assert.deepEqual(out, [2]);
  assert.notEqual(store(SOURCE, { exact: true }), store(SOURCE));
});

test("a resident in an instance of a class chooses the device", async () => {
  /** @type {string[]} */
  const tiers = [];
  const device = await createDevice({ tier: "oracle", onLog: ({ tier }) => tiers.push(tier) });
  await createDevice();
  class Inputs {
    xs = device.zeros(1);
  }
  await load(store(`"use typeshade"; declare const xs: storage<array<f32>>; export function f(): void { console.log(xs[0]); }`)).function("f")(new Inputs());
  assert.deepEqual(tiers, ["oracle"]);
});

test("a read that memory has no room for is an error, and the runtime goes on", { skip: isQuick && "it takes 2 GiB" }, async () => {
  const device = await createDevice();
  const zeros = device.zeros(2 ** 31 - 2 ** 16, Uint8Array);
  await assert.rejects(zeros.read(), { kind: "input", message: /no room .* use parts/ });
  assert.deepEqual([...(await device.zeros(1).read())], [0]);
});

test("an error's stack has the caller", async () => {
  const gather = load(stored).function("gather");
  const theCaller = async () => void (await gather([1], [7], [0]));
  await assert.rejects(theCaller(), { kind: "trap", stack: /theCaller/ });
});

test("a loop of calls that makes residents lets the event loop run, and `using` destroys one", async () => {
  const [device, scale] = [await createDevice(), load(stored).function("scale")];
  await scale([1], 1);
  let hasTurned = false;
  setImmediate(() => (hasTurned = true));
  for (let step = 0; step < 3; step++) {
    const dropped = device.zeros(1 << 24, Float32Array);
    await scale([1], 1);
    dropped[Symbol.dispose]();
    await assert.rejects(dropped.read(), /destroyed/);
  }
  assert.ok(hasTurned);
});

test("a field is data, whatever its name", async () => {
  const same = load(store(`"use typeshade"; interface Odd { __proto__: vec2 } export function same(odd: Odd): Odd { return odd; }`)).function("same");
  assert.equal(JSON.stringify(await same(JSON.parse('{"__proto__":[1,2]}'))), '{"__proto__":[1,2]}');
});

test("a damaged program and a missing export are errors that say what to do", async () => {
  await assert.rejects(load(stored.slice(0, 200)).function("scale")(), /cannot be loaded .* build it again/s);
  assert.throws(() => load(/** @type {any} */ (undefined)), { kind: "input", message: /check `ok`/ });
  await assert.rejects(load(stored).function("scales")(), { kind: "entry", message: /`scales` is not exported; choose one of/ });
});
