"use typeshade";

export function main(equity: number[]): number {
  var peak = equity[0];
  var worst = 0;
  for (var i = 1; i < equity.length; i++) {
    if (equity[i] > peak) peak = equity[i];
    var drawdown = (peak - equity[i]) / peak;
    if (drawdown > worst) worst = drawdown;
  }
  return worst * 100;
}
