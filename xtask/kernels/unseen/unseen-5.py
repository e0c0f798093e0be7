import torch
from twins import Job, Tensor


def variants(
    x: Tensor, gain: Tensor, bias: Tensor, out: Tensor, rows: int, width: int
) -> dict[str, Job]:
    x = x.view(rows, width)
    return {"PyTorch": lambda: torch.nn.functional.layer_norm(x, (width,), gain, bias, 1e-5)}
