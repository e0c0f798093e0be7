import torch
from twins import Cuda, Graph, Job, Tensor

SOURCE = r"""
// The moments are the deviation and the mean.
KERNEL scale(IN(float) values, IN(float) moments, OUT(float) scores, int count) {
  int i = THREAD_X;
  if (i < count) scores[i] = (values[i] - moments[1]) / moments[0];
}
"""


def variants(values: Tensor, scores: Tensor, count: int) -> dict[str, Job]:
    moments = values.new_empty(2)

    def measure() -> None:
        torch.stack(torch.std_mean(values, correction=0), out=moments)

    def scale() -> None:
        torch.sub(values, moments[1], out=scores).div_(moments[0])

    fused = Cuda(SOURCE).job("scale", count, values, moments, scores, count)
    return {"PyTorch graph": Graph(measure, scale), "PyTorch and CUDA graph": Graph(measure, fused)}
