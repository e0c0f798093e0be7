"use typeshade";

const SIZE = 4;

export function main(board: number[]): number {
  let score = 0;
  for (let r = 0; r < SIZE; r++) {
    const row = board.slice(r * SIZE, (r + 1) * SIZE).filter((v) => v !== 0);
    for (let i = 0; i < row.length - 1; i++) {
      if (row[i] === row[i + 1]) {
        row[i] *= 2;
        score += row[i];
        row.splice(i + 1, 1);
      }
    }
    for (let c = 0; c < SIZE; c++) board[r * SIZE + c] = row[c] || 0;
  }
  return score;
}
