from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL fade(IN(float) from, IN(float) to, IN(float) progress, OUT(float) out, float low, float high,
            int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float t = fminf(fmaxf((progress[i] - low) / (high - low), 0), 1);
  float eased = t * t * t * (t * (6 * t - 15) + 10);
  out[i] = from[i] + eased * (to[i] - from[i]);
}
"""


def variants(
    start: Tensor, end: Tensor, progress: Tensor, out: Tensor, low: float, high: float, count: int
) -> dict[str, Job]:
    return {"CUDA": Cuda(SOURCE).job("fade", count, start, end, progress, out, low, high, count)}
