"use typeshade";

export function leadingDigit(n: i32): i32 {
  const digits: array<i32, 4> = [];
  for (; n > 0; n /= 10) digits.push(n % 10);
  return digits.pop() ?? 0;
}
