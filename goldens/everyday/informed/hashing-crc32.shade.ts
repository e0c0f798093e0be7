"use typeshade";
const TABLE = Array.from({ length: 256 }, (_, n) => {
  let c = n;
  for (let k = 0; k < 8; k++) c = c & 1 ? 0xedb88320 ^ (c >>> 1) : c >>> 1;
  return c >>> 0;
});
export function main(bytes: number[]): { hi: number; lo: number; check: boolean } {
  let crc = -1;
  for (const b of bytes) crc = TABLE[(crc ^ b) & 0xff] ^ (crc >>> 8);
  crc = ~crc >>> 0;
  return { hi: Math.floor(crc / 65536), lo: crc % 65536, check: crc === 0xcbf43926 };
}
