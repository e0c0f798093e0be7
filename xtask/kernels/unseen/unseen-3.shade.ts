"use typeshade";

// The length of each number's Collatz orbit.
export function countSteps(starts: Int32Array, steps: Int32Array): void {
  for (let i = 0; i < starts.length; i++) {
    let n = starts[i];
    let count = 0;
    while (n !== 1) {
      n = n % 2 === 0 ? n >> 1 : 3 * n + 1;
      count++;
    }
    steps[i] = count;
  }
}
