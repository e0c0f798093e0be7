"use typeshade";
const LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];
export function main(board: number[]): number {
  const line = LINES.find(([a, b, c]) => board[a] && board[a] === board[b] && board[b] === board[c]);
  return line ? board[line[0]] : -1;
}
