"use typeshade";
export function main(heights: number[]): number {
  const stack = [];
  let best = 0;
  for (let i = 0; i <= heights.length; i++) {
    const h = i < heights.length ? heights[i] : -Infinity;
    while (stack.length > 0 && heights[stack[stack.length - 1]] >= h) {
      const top = heights[stack.pop()!];
      const left = stack.at(-1) ?? -1;
      best = Math.max(best, top * (i - left - 1));
    }
    stack.push(i);
  }
  return best;
}
