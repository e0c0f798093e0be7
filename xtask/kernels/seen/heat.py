from twins import Cuda, Graph, Job, Tensor

SOURCE = r"""
KERNEL diffuse(IN(float) from, OUT(float) to, int width, int height, float rate) {
  int x = THREAD_X, y = THREAD_Y;
  if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1) return;
  int i = y * width + x;
  float around = from[i - 1] + from[i + 1] + from[i - width] + from[i + width];
  to[i] = from[i] + rate * (around - 4 * from[i]);
}
"""


def variants(
    plate: Tensor, spare: Tensor, width: int, height: int, rate: float, steps: int
) -> dict[str, Job]:
    cuda = Cuda(SOURCE)
    there = cuda.job("diffuse", (width, height), plate, spare, width, height, rate)
    back = cuda.job("diffuse", (width, height), spare, plate, width, height, rate)
    return {"CUDA graph": Graph(*[there, back] * ((steps + 1) // 2))}
