// The examples, which are the goldens themselves.

import type { State } from "./state.ts";

const files = import.meta.glob<string>(
  ["../../../../goldens/examples/*.{shade.ts,json}", "../../../../goldens/scenes/{cube,boids,gradient}.{shade.ts,json}"],
  { query: "?raw", import: "default", eager: true },
);

const SIDE = 512;
const BACKGROUND = `"clear": [0.055, 0.067, 0.094, 1]`;
const DRAWS: Record<string, string> = { cube: BACKGROUND, boids: `"instances": 150, ${BACKGROUND}` };

function example(path: string, source: string): [string, State] {
  const stem = path.replace(/\.shade\.ts$/, "");
  const name = stem.slice(stem.lastIndexOf("/") + 1);
  const inputs = files[`${stem}.json`] ?? (source.includes("const frame:") ? `{ "frame": ${SIDE} }` : "{}");
  const fields = [
    source.includes("@fragment") && `"size": [${SIDE}, ${SIDE}]`,
    name in DRAWS && `"draw": { ${DRAWS[name]} }`,
    `"inputs": ${inputs.trim().replaceAll("\n", "\n  ")}`,
  ];
  return [name, { source, settings: `{\n  ${fields.filter(Boolean).join(",\n  ")}\n}\n`, entry: "" }];
}

export const EXAMPLES = new Map(
  Object.entries(files)
    .filter(([path]) => path.endsWith(".shade.ts"))
    .map(([path, source]) => example(path, source)),
);

export const FIRST_EXAMPLE = "ring-at-sunset";
