// The parts of the page.

import type { Frame } from "./runner.worker.ts";

function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page lacks #${id}`);
  return found;
}

export const panel = (id: string) => element(id, HTMLDivElement);
export const controls = {
  example: element("example", HTMLSelectElement),
  entry: element("entry", HTMLSelectElement),
  tier: element("tier", HTMLSelectElement),
  run: element("run", HTMLButtonElement),
  share: element("share", HTMLButtonElement),
};
const status = element("status", HTMLOutputElement);
const failure = element("failure", HTMLPreElement);
const picture = element("picture", HTMLCanvasElement);
const values = element("values", HTMLDListElement);
const logs = element("logs", HTMLOListElement);

export function withText(tag: string, textContent: string, className = ""): HTMLElement {
  return Object.assign(document.createElement(tag), { textContent, className });
}

export function connectTabs(): void {
  for (const list of document.querySelectorAll("[role=tablist]")) {
    for (const chosen of list.children) {
      chosen.addEventListener("click", () => {
        for (const tab of list.children) {
          tab.ariaSelected = String(tab === chosen);
          panel(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
        }
      });
    }
  }
}

export function showStatus(text: string): void {
  status.value = text;
}

export function showRunning(isRunning: boolean): void {
  controls.run.textContent = isRunning ? "Stop" : "Run";
}

/** The last result stays, dimmed, under a failure. */
export function showFailure(text: string | undefined): void {
  failure.hidden = text === undefined;
  failure.textContent = text ?? "";
}

export function removeGpuChoice(): void {
  controls.tier.querySelector('[value="gpu"]')?.remove();
}

export function showEntries(names: string[], chosen: string | undefined): void {
  controls.entry.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  controls.entry.hidden = names.length === 0;
}

export function showFrame(frame: Frame): void {
  picture.hidden = !("picture" in frame);
  values.hidden = "picture" in frame;
  if ("picture" in frame) {
    const { width, height } = frame.picture;
    if (picture.width !== width || picture.height !== height) Object.assign(picture, { width, height });
    picture.getContext("2d")?.putImageData(frame.picture, 0, 0);
  } else {
    values.replaceChildren(...frame.values.flatMap(([name, text]) => [withText("dt", name), withText("dd", text)]));
  }
}

export function clearLogs(): void {
  logs.replaceChildren();
}

export function addLog({ method, text }: { method: string; text: string }): void {
  logs.append(withText("li", text, method));
}
