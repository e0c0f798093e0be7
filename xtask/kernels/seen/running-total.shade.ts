"use typeshade";

export function findOffsets(lengths: Int32Array, offsets: Int32Array): void {
  let total = 0;
  for (let i = 0; i < lengths.length; i++) {
    offsets[i] = total;
    total += lengths[i];
  }
}
