"use typeshade";

export function main(arr: number[]): { sorted: boolean; inversions: number } {
  const sorted = arr.every((v, i) => i === 0 || arr[i - 1] <= v);
  if (sorted) return { sorted, inversions: 0 };

  let inversions = 0;
  for (let i = 0; i < arr.length; i++)
    for (let j = i + 1; j < arr.length; j++)
      if (arr[i] > arr[j]) inversions++;
  return { sorted, inversions };
}
