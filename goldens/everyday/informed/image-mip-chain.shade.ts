"use typeshade";
export function main(width: number, height: number) {
  const levels = 32 - Math.clz32(Math.max(width, height));
  let texels = 0, weight = 0;
  for (let l = 0; l < levels; l++) {
    texels += Math.max(1, width >> l) * (Math.floor(height / 2 ** l) || 1);
    weight += 2 ** -l;
  }
  return { levels, texels, weight, overhead: texels / (width * height) };
}
