// Starts and stops runs. A program may never end, so the page never waits for one.

import { type Remote, wrap } from "comlink";
import type { Built } from "./compiler.worker.ts";
import type { Frame, Runner } from "./runner.worker.ts";
import type { State } from "./state.ts";
import * as view from "./view.ts";

/** How long a stopped run has to end by itself, which spares the next one a new worker. */
const GRACE_MILLISECONDS = 150;

let current: { worker: Worker; runner: Remote<Runner> } | undefined;
let latest: { control: AbortController; done: Promise<void> } | undefined;
let freed = Promise.resolve();

function startWorker() {
  const worker = new Worker(new URL("runner.worker.ts", import.meta.url), { type: "module" });
  worker.addEventListener("message", ({ data }) => {
    if (data.log && worker === current?.worker && isRunning()) view.addLog(data.log);
  });
  worker.addEventListener("error", () => view.showFailure("The runtime did not load. Reload the page."));
  return { worker, runner: wrap<Runner>(worker) };
}

function endWorker(): void {
  current?.worker.terminate();
  current = undefined;
}

export function isRunning(): boolean {
  return latest !== undefined;
}

export function stop(): void {
  if (!latest) return;
  const { control, done } = latest;
  latest = undefined;
  control.abort();
  view.showRunning(false);
  const late = new Promise<boolean>((resolve) => setTimeout(resolve, GRACE_MILLISECONDS, true));
  freed = Promise.race([done, late]).then((isLate) => {
    if (isLate) endWorker();
  });
}

async function play({ stored, samples }: Built, state: State, wanted: "cpu" | "gpu", signal: AbortSignal): Promise<void> {
  const unlessStopped = async <T>(work: Promise<T>): Promise<T> => {
    const value = await work;
    signal.throwIfAborted();
    return value;
  };
  await unlessStopped(freed);
  const { runner } = (current ??= startWorker());
  const tier = wanted === "gpu" && (await unlessStopped(runner.hasGpu())) ? "gpu" : "cpu";
  if (tier !== wanted) view.removeGpuChoice();
  const { names, entry, isAnimated } = await unlessStopped(runner.load(stored, state.entry));
  view.showEntries(names, entry);
  await unlessStopped(runner.configure(state.settings, samples[entry ?? ""] ?? {}));

  const frame = async (on: typeof wanted, logs: boolean, time: number) => {
    if (logs) view.clearLogs();
    const start = performance.now();
    view.showFrame(await unlessStopped<Frame>(runner.frame(on, logs, isAnimated ? time : undefined)));
    view.showFailure(undefined);
    view.showStatus(`${Math.ceil(performance.now() - start)} ms on ${on === "gpu" ? "WebGPU" : "the CPU"}`);
  };
  // Nothing can stop a GPU, so it only gets a program that has ended on the CPU.
  await frame("cpu", true, 0);
  if (tier === "gpu") await frame("gpu", true, 0);
  if (!isAnimated) return;
  for (const start = performance.now(); ; ) {
    await unlessStopped(new Promise(requestAnimationFrame));
    await frame(tier, false, (performance.now() - start) / 1000);
  }
}

export function run(built: Built, state: State, tier: "cpu" | "gpu"): void {
  stop();
  const control = new AbortController();
  view.showRunning(true);
  view.showStatus("Running…");
  const done = play(built, state, tier, control.signal)
    .catch((error: unknown) => {
      if (control.signal.aborted) return;
      view.showFailure(error instanceof Error ? error.message : String(error));
      view.showStatus("Failed");
      // It may have lost its device, or run out of memory.
      endWorker();
    })
    .finally(() => {
      if (!control.signal.aborted) stop();
    });
  latest = { control, done };
}
