#!/usr/bin/env node
await import("./dist/node/command.js");
