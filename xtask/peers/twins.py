"""What the GPU twins in `xtask/kernels` share.

A twin has a function `variants`, which takes the arguments of its case in order, and gives a job
for each way to do the work, by label. Arrays are flat tensors on the device, and pictures are flat
tensors of bytes in pageable host memory.

A twin uses PyTorch where that has the operation, without TF32. Otherwise it is the same loop in
plain CUDA with fast maths, and one thread for each iteration.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import cupy
import numpy
import torch

Tensor: TypeAlias = torch.Tensor

# Queues one call. If it gives a tensor, that stands for the only written argument, so an operation
# that allocates its result pays for no copy.
Job: TypeAlias = Callable[[], Tensor | None]

PRELUDE = r"""
#define KERNEL extern "C" __global__ void
#define IN(type) const type* __restrict__
#define OUT(type) type* __restrict__
#define THREAD_X (int)(blockIdx.x * blockDim.x + threadIdx.x)
#define THREAD_Y (int)(blockIdx.y * blockDim.y + threadIdx.y)
"""


@functools.cache
def cupy_stream() -> Any:
    return cupy.cuda.Stream(non_blocking=True)


@functools.cache
def stream() -> Any:
    """The one stream of both libraries. A graph cannot be captured from the default one."""
    return torch.cuda.ExternalStream(cupy_stream().ptr)


class Cuda:
    """The kernels of a source, which may use the macros of `PRELUDE`."""

    def __init__(self, source: str) -> None:
        self.module = cupy.RawModule(code=PRELUDE + source, options=("--use_fast_math",))

    def job(self, name: str, threads: int | tuple[int, int], *arguments: Any) -> Job:
        """A launch of at least so many threads, along a line or over a width and a height."""
        extent, block = ((threads, 1), (256, 1)) if isinstance(threads, int) else (threads, (32, 8))
        grid = tuple((length + side - 1) // side for length, side in zip(extent, block))
        return Launch(self.module.get_function(name), grid, block, arguments)


class Launch:
    def __init__(
        self, kernel: Any, grid: tuple[int, ...], block: tuple[int, ...], arguments: tuple[Any, ...]
    ) -> None:
        # The kernel gets only addresses, so this keeps the tensors alive.
        self.arguments = arguments
        self.launch = functools.partial(kernel, grid, block, tuple(map(in_c, arguments)))
        cupy_stream().use()

    def __call__(self) -> None:
        self.launch()


def in_c(argument: Any) -> Any:
    """Python's numbers become `int` and `float`, and NumPy's keep their types."""
    if isinstance(argument, numpy.generic):
        return argument
    if isinstance(argument, int):
        return numpy.int32(argument)
    if isinstance(argument, float):
        return numpy.float32(argument)
    return numpy.uint64(argument.data_ptr())


def in_order(*steps: Callable[[], object]) -> Job:
    def job() -> None:
        for step in steps:
            step()

    return job


class Graph:
    """A job that replays some steps as a CUDA graph. They must not wait for the device."""

    def __init__(self, *steps: Callable[[], object]) -> None:
        # It keeps the steps' tensors alive.
        self.job = in_order(*steps)
        # Libraries set themselves up in a first call, which cannot be captured.
        self.job()
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, stream=stream()):
            self.job()

    def __call__(self) -> None:
        self.graph.replay()
