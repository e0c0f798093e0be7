// Runs every test of the package and the playground. Node 20 expands no patterns itself.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import path from "node:path";

const tests = ["package/test", "playground/test"].flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".test.js"))
    .map((file) => path.join(folder, file)),
);
const options = ["--test", "--test-concurrency=2", "--test-reporter=spec"];
process.exitCode = spawnSync(process.execPath, [...options, ...tests], { stdio: "inherit" }).status ?? 1;
