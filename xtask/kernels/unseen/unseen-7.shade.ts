"use typeshade";

// The mean of the table's rows for the tokens of each bag.
export function pool(
  table: Float32Array,
  tokens: Int32Array,
  starts: Int32Array,
  out: Float32Array,
  bags: number,
  width: number,
): void {
  for (let bag = 0; bag < bags; bag++) {
    for (let i = 0; i < width; i++) {
      let sum = 0;
      for (let at = starts[bag]; at < starts[bag + 1]; at++) sum += table[tokens[at] * width + i];
      out[bag * width + i] = sum / (starts[bag + 1] - starts[bag]);
    }
  }
}
