"use typeshade";

const MINE = -1;

export function main(board: number[], w: number): void {
  const h = board.length / w;
  const isMine = (x: number, y: number) => x >= 0 && x < w && y >= 0 && y < h && board[y * w + x] === MINE;

  for (let y = 0; y < h; y++) {
    for (let x = 0; x < w; x++) {
      if (isMine(x, y)) continue;
      let count = 0;
      for (const dy of [-1, 0, 1]) {
        for (const dx of [-1, 0, 1]) {
          if (isMine(x + dx, y + dy)) count++;
        }
      }
      board[y * w + x] = count;
    }
  }
}
