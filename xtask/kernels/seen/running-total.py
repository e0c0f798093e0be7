import torch
from twins import Job, Tensor


def variants(lengths: Tensor, offsets: Tensor, count: int) -> dict[str, Job]:
    first, rest, summed = offsets[:1], offsets[1:], lengths[:-1]

    def scan() -> None:
        first.zero_()
        torch.cumsum(summed, 0, dtype=torch.int32, out=rest)

    return {"PyTorch": scan}
