"use typeshade";
export function main(xs: number[]) {
  let best = { start: -1, length: 0, value: 0 };
  let previous;
  let run = 0;
  for (const [i, value] of xs.entries()) {
    run = value === previous ? run + 1 : 1;
    if (run > best.length) best = { start: i - run + 1, length: run, value };
    previous = value;
  }
  return { ...best, share: best.length / xs.length };
}
