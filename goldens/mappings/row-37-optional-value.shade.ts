"use typeshade";

function positive(x: f32): f32 | null {
  if (x > 0) return x;
  return null;
}

export function isUndefined(x: f32): bool {
  return positive(x) === undefined;
}

export function doubled(x: f32): f32 {
  return positive(x)! * 2;
}
