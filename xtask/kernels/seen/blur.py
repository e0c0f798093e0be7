from twins import Cuda, Job, Tensor, in_order

SOURCE = r"""
KERNEL blur(IN(uchar4) photo, OUT(uchar4) blurred, int width, int height) {
  int x = THREAD_X, y = THREAD_Y;
  if (x >= width || y >= height) return;
  int r = 0, g = 0, b = 0, a = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      int row = min(max(y + dy, 0), height - 1), column = min(max(x + dx, 0), width - 1);
      uchar4 texel = photo[row * width + column];
      r += texel.x;
      g += texel.y;
      b += texel.z;
      a += texel.w;
    }
  }
  blurred[y * width + x] = make_uchar4((r + 4) / 9, (g + 4) / 9, (b + 4) / 9, (a + 4) / 9);
}
"""


def variants(photo: Tensor, blurred: Tensor, width: int, height: int) -> dict[str, Job]:
    source, target = photo.cuda(), blurred.cuda()
    blur = Cuda(SOURCE).job("blur", (width, height), source, target, width, height)
    return {"CUDA": in_order(lambda: source.copy_(photo), blur, lambda: blurred.copy_(target))}
