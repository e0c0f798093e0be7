import torch
from twins import Job, Tensor


def variants(matrix: Tensor, x: Tensor, y: Tensor, rows: int, columns: int) -> dict[str, Job]:
    matrix = matrix.view(rows, columns)
    return {"PyTorch": lambda: torch.mv(matrix, x, out=y)}
