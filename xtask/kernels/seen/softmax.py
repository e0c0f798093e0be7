import torch
from twins import Job, Tensor


def variants(scores: Tensor, out: Tensor, rows: int, columns: int) -> dict[str, Job]:
    scores = scores.view(rows, columns)
    return {"PyTorch": lambda: torch.softmax(scores, 1)}
