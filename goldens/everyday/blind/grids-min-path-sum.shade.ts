"use typeshade";

export function main(cost: number[], rows: number, cols: number): number {
  const dp = Array.from({ length: rows }, () => new Array(cols).fill(0));
  for (let r = 0; r < rows; r++) {
    for (let c = 0; c < cols; c++) {
      const up = r > 0 ? dp[r - 1][c] : Infinity;
      const left = c > 0 ? dp[r][c - 1] : Infinity;
      dp[r][c] = cost[r * cols + c] + (r === 0 && c === 0 ? 0 : Math.min(up, left));
    }
  }
  return dp[rows - 1][cols - 1];
}
