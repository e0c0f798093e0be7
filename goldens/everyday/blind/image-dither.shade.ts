"use typeshade";

export function main(gray: number[], width: number): void {
  const height = gray.length / width;
  const spread = (x: number, y: number, amount: number) => {
    if (x >= 0 && x < width && y < height) gray[y * width + x] += amount;
  };
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const old = gray[y * width + x];
      const value = old < 128 ? 0 : 255;
      gray[y * width + x] = value;
      const err = old - value;
      spread(x + 1, y, (err * 7) / 16);
      spread(x - 1, y + 1, (err * 3) / 16);
      spread(x, y + 1, (err * 5) / 16);
      spread(x + 1, y + 1, err / 16);
    }
  }
}
