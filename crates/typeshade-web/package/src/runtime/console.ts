import type { Log } from "./types.js";

/** Sends a log to the real `console`, after its source line and its invocation. */
export function toConsole({ method, values, file, line, invocation }: Log): void {
  const place = file === undefined ? "typeshade:" : `${file}:${line}${invocation ? ` [${invocation.join(", ")}]` : ""}`;
  // Only the first argument is a format, and a path must not act as one.
  const head = place.includes("%") ? ["%s", place] : [place];
  if (method === "table") {
    console.log(...head);
    for (const value of values) console.table(value);
  } else {
    console[method](...head, ...values);
  }
}
