"use typeshade";
export function main(xs: number[]): number[] {
  const out = new Array(xs.length).fill(-1);
  const stack = [];
  for (const [i, x] of xs.entries()) {
    while (stack.length && xs[stack.at(-1)!] < x) out[stack.pop()!] = i;
    stack.push(i);
  }
  return out;
}
