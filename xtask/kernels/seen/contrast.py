import torch
from twins import Cuda, Graph, Job, Tensor, in_order

SOURCE = r"""
KERNEL toGrey(IN(uchar4) rgba, OUT(int) grey, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  uchar4 pixel = rgba[i];
  grey[i] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
}

KERNEL smooth(IN(int) from, OUT(int) to, int width, int height) {
  int x = THREAD_X, y = THREAD_Y;
  if (x >= width || y >= height) return;
  int row = y * width;
  int beside = from[row + max(x - 1, 0)] + from[row + min(x + 1, width - 1)];
  int above = from[max(y - 1, 0) * width + x], below = from[min(y + 1, height - 1) * width + x];
  to[row + x] = (4 * from[row + x] + beside + above + below) >> 3;
}

KERNEL countLevels(IN(int) levels, OUT(int) histogram, int count) {
  int i = THREAD_X;
  if (i < count) atomicAdd(&histogram[levels[i]], 1);
}

KERNEL lookUp(IN(int) levels, IN(int) atMost, OUT(unsigned char) out, int count) {
  int i = THREAD_X;
  if (i < count) out[i] = (int)(255.5f / count * atMost[levels[i]]);
}
"""


def variants(rgba: Tensor, out: Tensor, width: int, height: int) -> dict[str, Job]:
    cuda = Cuda(SOURCE)
    count = width * height
    grey, levels = (rgba.new_empty(count, dtype=torch.int32) for _ in range(2))
    histogram, at_most = grey.new_empty(256), grey.new_empty(256)
    smooth = in_order(
        cuda.job("toGrey", count, rgba, grey, count),
        cuda.job("smooth", (width, height), grey, levels, width, height),
    )
    count_levels = cuda.job("countLevels", count, levels, histogram, count)
    look_up = cuda.job("lookUp", count, levels, at_most, out, count)

    def accumulate(counts: Tensor) -> None:
        torch.cumsum(counts, 0, dtype=torch.int32, out=at_most)

    return {
        "CUDA graph": Graph(
            smooth, histogram.zero_, count_levels, lambda: accumulate(histogram), look_up
        ),
        "PyTorch and CUDA": in_order(
            smooth, lambda: accumulate(torch.histc(levels, bins=256, min=0, max=256)), look_up
        ),
    }
