from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL escape(OUT(int) counts, int width, int height, int limit) {
  int column = THREAD_X, row = THREAD_Y;
  if (column >= width || row >= height) return;
  float cx = -2 + 3.0f * column / width, cy = -1 + 2.0f * row / height;
  float x = 0, y = 0;
  int count = 0;
  while (count < limit && x * x + y * y <= 4) {
    float next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
    count++;
  }
  counts[row * width + column] = count;
}
"""


def variants(counts: Tensor, width: int, height: int, limit: int) -> dict[str, Job]:
    return {"CUDA": Cuda(SOURCE).job("escape", (width, height), counts, width, height, limit)}
