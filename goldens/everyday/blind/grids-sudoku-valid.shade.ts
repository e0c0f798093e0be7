"use typeshade";

export function main(board: number[], box: number): boolean {
  const size = box * box;
  const rows = Array(size).fill(0);
  const cols = Array(size).fill(0);
  const boxes = Array(size).fill(0);
  for (let i = 0; i < board.length; i++) {
    if (!board[i]) continue;
    const r = Math.floor(i / size);
    const c = i % size;
    const b = Math.floor(r / box) * box + Math.floor(c / box);
    const bit = 1 << board[i];
    if ((rows[r] | cols[c] | boxes[b]) & bit) return false;
    rows[r] |= bit;
    cols[c] |= bit;
    boxes[b] |= bit;
  }
  return true;
}
