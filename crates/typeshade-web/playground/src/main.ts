// Connects the editors to the compiler, the runner and the address bar.

import { jsonLanguage } from "@codemirror/lang-json";
import { wrap } from "comlink";
import type { Language } from "./compiler.worker.ts";
import { editor, setText, viewer } from "./editors.ts";
import { EXAMPLES, FIRST_EXAMPLE } from "./examples.ts";
import { typeshade } from "./intelligence.ts";
import { isRunning, run, stop } from "./running.ts";
import { fromFragment, type State, toFragment } from "./state.ts";
import * as view from "./view.ts";

const PAUSE_MILLISECONDS = 250;

const { controls } = view;
const language = wrap<Language>(new Worker(new URL("compiler.worker.ts", import.meta.url), { type: "module" }));
const source = editor(view.panel("source"), "Source", typeshade(language), updateSoon);
const settings = editor(view.panel("settings"), "Inputs", jsonLanguage, updateSoon);
const wgsl = viewer(view.panel("wgsl"), "WGSL");
const glsl = viewer(view.panel("glsl"), "GLSL");

let entry = "";
let pause: ReturnType<typeof setTimeout> | undefined;
/** Counts the updates, so that a slow one gives way to a later one. */
let updates = 0;

function state(): State {
  return { source: source.state.doc.toString(), settings: settings.state.doc.toString(), entry };
}

async function updateAddress(): Promise<void> {
  history.replaceState(null, "", `#${await toFragment(state())}`);
}

async function update(): Promise<void> {
  clearTimeout(pause);
  const [now, mine] = [state(), ++updates];
  const isExample = ([, it]: [string, State]) => it.source === now.source;
  controls.example.value = [...EXAMPLES].find(isExample)?.[0] ?? "";
  const built = await language.build(now.source).catch((error: unknown) => ({ errors: String(error) }));
  if (mine !== updates) return;
  if ("errors" in built) {
    stop();
    view.showFailure(built.errors);
    view.showStatus("Not compiled");
    return;
  }
  setText(wgsl, built.wgsl);
  setText(glsl, built.glsl);
  run(built, now, controls.tier.value === "gpu" ? "gpu" : "cpu");
}

function updateSoon(): void {
  clearTimeout(pause);
  pause = setTimeout(() => Promise.all([update(), updateAddress()]), PAUSE_MILLISECONDS);
}

async function open(opened: State | undefined): Promise<void> {
  if (!opened) return;
  entry = opened.entry;
  setText(source, opened.source);
  setText(settings, opened.settings);
  source.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
  await update();
}

async function openAddress(): Promise<void> {
  const linked = location.hash ? await fromFragment(location.hash.slice(1)) : EXAMPLES.get(FIRST_EXAMPLE);
  if (linked) return open(linked);
  view.showFailure("This link is damaged, perhaps cut short. Ask for it again, or choose an example.");
  view.showStatus("");
}

async function share(): Promise<void> {
  await updateAddress();
  try {
    await navigator.clipboard.writeText(location.href);
    controls.share.textContent = "Copied";
  } catch {
    controls.share.textContent = "See the address";
  }
  setTimeout(() => (controls.share.textContent = "Copy link"), 2000);
}

view.connectTabs();
controls.example.append(
  Object.assign(new Option("Your program", ""), { disabled: true }),
  ...[...EXAMPLES.keys()].map((name) => new Option(name.replaceAll("-", " "), name)),
);
controls.example.addEventListener("change", () => {
  // Going back then brings back the program that was being written.
  history.pushState(null, "");
  void Promise.all([open(EXAMPLES.get(controls.example.value)), updateAddress()]);
});
controls.entry.addEventListener("change", () => {
  entry = controls.entry.value;
  updateSoon();
});
controls.tier.addEventListener("change", update);
controls.share.addEventListener("click", share);
controls.run.addEventListener("click", () => {
  if (!isRunning()) return update();
  stop();
  view.showStatus("Stopped");
});
addEventListener("hashchange", openAddress);

await openAddress();
