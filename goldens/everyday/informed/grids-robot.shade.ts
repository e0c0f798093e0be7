"use typeshade";
export function main(moves: number[]): [number, number, boolean] {
  type Heading = "north" | "east" | "south" | "west";
  const HEADINGS = ["north", "east", "south", "west"] as const;
  function delta(h: Heading): [number, number] {
    switch (h) {
      case "north": return [0, -1];
      case "east": return [1, 0];
      case "south": return [0, 1];
      case "west": return [-1, 0];
    }
  }
  let x = 0, y = 0, turns = 0;
  for (const turn of moves) {
    if (turn) { turns++; continue; }
    const [dx, dy] = delta(HEADINGS[turns % 4]);
    x += dx;
    y += dy;
  }
  return [x, y, HEADINGS[turns % 4] === "west"];
}
