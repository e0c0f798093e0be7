"use typeshade";

type Edge = "clamp" | "wrap";

export function other(edge: Edge): Edge {
  return edge === "clamp" ? "wrap" : "clamp";
}
