"use typeshade";
const MAZE = [[0, 0, 1, 0], [1, 0, 1, 0], [0, 0, 0, 0]];
export function main(gx: number, gy: number): number {
  const dist = MAZE.map((row) => row.map(() => -1));
  const queue = [];
  queue.push([0, 0]);
  dist[0][0] = 0;
  for (let head = 0; head < queue.length; head++) {
    const [x, y] = queue[head];
    for (const [nx, ny] of [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]]) {
      if (nx < 0 || ny < 0 || nx > 3 || ny > 2 || MAZE[ny][nx] || dist[ny][nx] >= 0) continue;
      dist[ny][nx] = dist[y][x] + 1;
      queue.push([nx, ny]);
    }
  }
  return dist[gy][gx];
}
