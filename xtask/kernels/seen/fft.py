import torch
from twins import Job, Tensor


def variants(signals: Tensor, turns: Tensor, spectra: Tensor, count: int) -> dict[str, Job]:
    points = torch.view_as_complex(signals.view(count, 256, 2))
    return {"PyTorch": lambda: torch.fft.fft(points)}
