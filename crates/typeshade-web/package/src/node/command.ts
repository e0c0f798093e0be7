// `npx typeshade-rs`.

import { guarded, tooDeep, wasm } from "../instance.js";
import { portable, systemAt } from "./system.js";

const system = systemAt(process.cwd());
try {
  process.exitCode = guarded(() => wasm.runCommand(process.argv.slice(2).map(portable), system));
} catch (error) {
  const { code, message, remedy } = tooDeep(error, "", "");
  system.tell(`error[${code}]: ${message}\nhelp: ${remedy}`);
  process.exitCode = 1;
}
