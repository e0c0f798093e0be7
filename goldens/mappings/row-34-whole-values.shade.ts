"use typeshade";

export function lastSquare(n: i32): i32 {
  let square = 0;
  for (let i = 0; i <= n; i++) square = i * i;
  return square;
}

export function lastArea(n: i32): f32 {
  let area = 0;
  for (let i = 0; i <= n; i++) area = i * i;
  return area;
}
