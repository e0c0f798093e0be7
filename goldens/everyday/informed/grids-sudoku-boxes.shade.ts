"use typeshade";
export function main(cells: number[]): boolean {
  const rows = [0, 0, 0, 0], cols = [0, 0, 0, 0], boxes = [0, 0, 0, 0];
  for (let i = 0; i < 16; i++) {
    if (!cells[i]) continue;
    const r = (i / 4) | 0, c = i % 4;
    const b = Math.trunc(r / 2) * 2 + Math.trunc(c / 2);
    const bit = 1 << cells[i];
    if ((rows[r] | cols[c] | boxes[b]) & bit) return false;
    rows[r] |= bit;
    cols[c] |= bit;
    boxes[b] |= bit;
  }
  return true;
}
