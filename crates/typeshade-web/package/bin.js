#!/usr/bin/env node
import { Worker } from "node:worker_threads";

// Only a worker can be given a stack that holds any program within the compiler's limits.
const options = { argv: process.argv.slice(2), resourceLimits: { stackSizeMb: 512 } };
new Worker(new URL("dist/node/command.js", import.meta.url), options).on("exit", (status) => (process.exitCode = status));
