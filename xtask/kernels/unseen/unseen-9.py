from twins import Cuda, Graph, Job, Tensor

SOURCE = r"""
KERNEL pull(IN(float) heights, OUT(float) speeds, float tension, int count) {
  int i = THREAD_X;
  if (i < 1 || i >= count - 1) return;
  speeds[i] += tension * (heights[i - 1] - 2 * heights[i] + heights[i + 1]);
}

KERNEL advance(OUT(float) heights, IN(float) speeds, int count) {
  int i = THREAD_X;
  if (i >= 1 && i < count - 1) heights[i] += speeds[i];
}
"""


def variants(
    heights: Tensor, speeds: Tensor, tension: float, steps: int, count: int
) -> dict[str, Job]:
    cuda = Cuda(SOURCE)
    pull = cuda.job("pull", count, heights, speeds, tension, count)
    advance = cuda.job("advance", count, heights, speeds, count)
    return {"CUDA graph": Graph(*[pull, advance] * steps)}
