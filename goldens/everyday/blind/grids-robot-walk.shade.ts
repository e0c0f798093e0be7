"use typeshade";

enum Move {
  Forward,
  Left,
  Right,
}

export function main(moves: number[], width: number, height: number): { x: number; y: number } {
  const pos = { x: 0, y: 0 };
  let dx = 1;
  let dy = 0;
  for (const move of moves) {
    switch (move) {
      case Move.Left:
        [dx, dy] = [-dy, dx];
        break;
      case Move.Right:
        [dx, dy] = [dy, -dx];
        break;
      default:
        pos.x = Math.max(0, Math.min(width - 1, pos.x + dx));
        pos.y = Math.max(0, Math.min(height - 1, pos.y + dy));
    }
  }
  return pos;
}
