"use typeshade";
export function main(text: number[], pattern: number[]): number {
  const fail = new Array(pattern.length + 1).fill(-1);
  for (let i = 0, k = -1; i < pattern.length; ) {
    while (k >= 0 && pattern[k] !== pattern[i]) k = fail[k];
    fail[++i] = ++k;
  }
  let k = 0;
  for (let i = 0; i < text.length; i++) {
    while (k >= 0 && pattern[k] !== text[i]) k = fail[k];
    if (++k === pattern.length) return i - k + 1;
  }
  return -1;
}
