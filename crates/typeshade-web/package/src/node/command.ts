// `npx typeshade-rs`.

import { wasm } from "../instance.js";
import { portable, systemAt } from "./system.js";

process.exitCode = wasm.runCommand(process.argv.slice(2).map(portable), systemAt(process.cwd()));
