import torch
from twins import Job, Tensor


def variants(a: Tensor, b: Tensor, product: Tensor, n: int) -> dict[str, Job]:
    a, b, product = a.view(n, n), b.view(n, n), product.view(n, n)
    return {"PyTorch": lambda: torch.mm(a, b, out=product)}
