"use typeshade";
export function main(a: number, b: number, c: number): number[] {
  const players = [{ id: 1, score: a }, { id: 2, score: b }, { id: 3, score: c }, { id: 4, score: 5 }];
  players.sort((p, q) => q.score - p.score || q.id - p.id);
  return players.map(({ id }) => id);
}
