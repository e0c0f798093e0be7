from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL countSteps(IN(int) starts, OUT(int) steps, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  int taken = 0;
  for (int n = starts[i]; n != 1; taken++) n = n % 2 == 0 ? n >> 1 : 3 * n + 1;
  steps[i] = taken;
}
"""


def variants(starts: Tensor, steps: Tensor, count: int) -> dict[str, Job]:
    return {"CUDA": Cuda(SOURCE).job("countSteps", count, starts, steps, count)}
