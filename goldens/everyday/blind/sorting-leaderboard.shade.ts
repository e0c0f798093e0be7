"use typeshade";

interface Player {
  id: number;
  score: number;
  time: number;
}

export function main(players: Player[], top: number): number[] {
  return [...players]
    .sort((a, b) => b.score - a.score || a.time - b.time)
    .slice(0, top)
    .map((p) => p.id);
}
