import torch
from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL pool(IN(float) table, IN(int) tokens, IN(int) starts, OUT(float) out, int bags, int width) {
  int bag = THREAD_X / width, i = THREAD_X % width;
  if (bag >= bags) return;
  float sum = 0;
  for (int at = starts[bag]; at < starts[bag + 1]; at++) sum += table[tokens[at] * width + i];
  out[bag * width + i] = sum / (starts[bag + 1] - starts[bag]);
}
"""


def variants(
    table: Tensor, tokens: Tensor, starts: Tensor, out: Tensor, bags: int, width: int
) -> dict[str, Job]:
    rows, offsets = table.view(-1, width), starts[:-1]
    return {
        "CUDA": Cuda(SOURCE).job("pool", bags * width, table, tokens, starts, out, bags, width),
        "PyTorch": lambda: torch.nn.functional.embedding_bag(tokens, rows, offsets, mode="mean"),
    }
