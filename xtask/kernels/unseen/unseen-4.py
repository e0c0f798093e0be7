from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL findEdges(IN(float) image, OUT(float) edges, int width, int height) {
  int x = THREAD_X, y = THREAD_Y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  auto at = [&](int dx, int dy) { return image[(y + dy) * width + x + dx]; };
  float gx = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
  float gy = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
  edges[y * width + x] = sqrtf(gx * gx + gy * gy);
}
"""


def variants(image: Tensor, edges: Tensor, width: int, height: int) -> dict[str, Job]:
    return {"CUDA": Cuda(SOURCE).job("findEdges", (width, height), image, edges, width, height)}
