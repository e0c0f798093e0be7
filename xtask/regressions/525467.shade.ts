"use typeshade";
let ticks: i32 = 7;
interface Cell { hits: i32; most: i32 }
export function main(a: i32, b: i32, xs: array<i32>, few: array<i32>, marked: array<i32>, rows: array<array<i32, 4>>, out: array<i32>, bins: array<i32>, cells: array<Cell>, kept: array<i32>): array<i32> {
const made: i32[] = [];
xs.forEach((x, i) => {
out[i] = rows[a % 3].length + ticks;
out[i] = (out[i] + (0 - a)) % 1009;
});
return made;
}
