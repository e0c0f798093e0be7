"""Times PyTorch or CUDA on one job of `cargo xtask bench algorithms` for each line of input.

A line is a name and its sizes. The answer is one line with the best seconds of each variant.
"""

import sys
import time
from collections.abc import Callable

import cupy
import torch

Job = Callable[[], object]

STENCIL = r"""
extern "C" __global__ void relax(const float* __restrict__ from, float* __restrict__ to, int side) {
  int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  int first = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS + 1;
#pragma unroll
  for (int y = first; y < first + ROWS; y++) {
    int i = y * side + x;
    if (x < side - 1 && y < side - 1)
      to[i] = 0.25f * (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]);
  }
}
"""


def best(job: Job) -> float:
    """The shortest of several runs, each to the end of the device's work."""
    times: list[float] = []
    while len(times) < 3 or sum(times[1:]) < 0.15:
        start = time.perf_counter()
        job()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def stencil(side: int, steps: int) -> list[float]:
    """Plain CUDA, as a graph so that Python launches nothing, in the better of two shapes."""
    times = []
    for rows in (1, 4):
        options = ("--use_fast_math", f"-DROWS={rows}")
        relax = cupy.RawKernel(STENCIL, "relax", options=options)
        relax.compile()
        arrays = [cupy.random.rand(side * side, dtype=cupy.float32) for _ in range(2)]
        blocks = (-(-side // 64), -(-side // (4 * rows)))
        with cupy.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            for step in range(steps):
                relax(blocks, (64, 4), (arrays[step % 2], arrays[1 - step % 2], cupy.int32(side)))
            graph = stream.end_capture()
        times.append(best(graph.launch))
    return [min(times)]


def scan(count: int) -> list[float]:
    counts = torch.randint(8, (count,), dtype=torch.int32, device="cuda")
    sums = torch.empty_like(counts)
    return [best(lambda: torch.cumsum(counts, 0, dtype=torch.int32, out=sums))]


def sort(count: int) -> list[float]:
    values = torch.rand(count, device="cuda")
    return [best(lambda: torch.sort(values, stable=True))]


def scatter(count: int, length: int) -> list[float]:
    """With atomics, and then deterministic."""
    keys = torch.randint(length, (count,), dtype=torch.int32, device="cuda")
    values = torch.rand(count, device="cuda")
    cells = torch.zeros(length, device="cuda")
    times = []
    for is_deterministic in (False, True):
        torch.use_deterministic_algorithms(is_deterministic)
        times.append(best(lambda: cells.index_add_(0, keys, values)))
    torch.use_deterministic_algorithms(False)
    return times


JOBS: dict[str, Callable[..., list[float]]] = {
    "stencil": stencil,
    "scan": scan,
    "sort": sort,
    "mergeSort": sort,
    "scatter": scatter,
}

for line in sys.stdin:
    name, *sizes = line.split()
    print(*JOBS[name](*map(int, sizes)), flush=True)
