"""Times PyTorch and JAX on the losses of `kernels/gradients.shade.ts`, one for each line of input.

A line is a JSON object: the loss, its arguments, which are numbers or the files of arrays, and how
many of the first vary. The answer has, for each variant, its best seconds for the value with the
gradient. The first array's gradient goes to a file named after the variant.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy
import torch

Array = Any
Job = Callable[[], Array]


class Eager:
    """What the losses need of PyTorch."""

    maths: Any = torch

    @staticmethod
    def repeat(steps: int, step: Callable[[Array], Array], state: Array) -> Array:
        for _ in range(steps):
            state = step(state)
        return state

    @staticmethod
    def bordered(inner: Array) -> Array:
        return torch.nn.functional.pad(inner, (1, 1, 1, 1))


def simulation(library: Any, start: Array, target: Array, side: int, steps: int) -> Array:
    def step(state: Array) -> Array:
        u, v = state
        here = u[1:-1, 1:-1]
        around = u[1:-1, :-2] + u[1:-1, 2:] + u[:-2, 1:-1] + u[2:, 1:-1]
        v = v + 0.1 * library.bordered(around - 4 * here - library.maths.sin(here))
        return u + 0.1 * v, v

    u = start.reshape(side, side)
    u, _ = library.repeat(steps, step, (u, library.maths.zeros_like(u)))
    return ((u.reshape(-1) - target) ** 2).sum()


def ring(library: Any, start: Array, target: Array, steps: int) -> Array:
    def step(state: Array) -> Array:
        u, v = state
        left, right = library.maths.roll(u, 1) - u, library.maths.roll(u, -1) - u
        v = v + 0.1 * (left + right + left**3 + right**3)
        return u + 0.1 * v, v

    u, _ = library.repeat(steps, step, (start, library.maths.zeros_like(start)))
    return ((u - target) ** 2).sum()


def elements(library: Any, w: Array, xs: Array, ys: Array) -> Array:
    miss = library.maths.tanh(w * xs) - ys
    return library.maths.log(1 + miss * miss).mean()


def table(library: Any, w: Array, pick: Array, ys: Array) -> Array:
    return ((library.maths.tanh(w[pick]) - ys) ** 2).sum()


def network(library: Any, first: Array, second: Array, xs: Array, ys: Array, width: int) -> Array:
    hidden = library.maths.tanh(xs.reshape(-1, width) @ first.reshape(width, width))
    out = library.maths.tanh(hidden @ second.reshape(width, width))
    return ((out.reshape(-1) - ys) ** 2).sum()


LOSSES: dict[str, Callable[..., Array]] = {
    loss.__name__: loss for loss in (simulation, ring, elements, table, network)
}


def is_array(argument: Array) -> bool:
    return isinstance(argument, numpy.ndarray)


class Compiled(Eager):
    """Compiles one time step, since all of them unrolled would take minutes."""

    @staticmethod
    def repeat(steps: int, step: Callable[[Array], Array], state: Array) -> Array:
        return Eager.repeat(steps, torch.compile(step), state)


def with_torch(name: str, given: list[Array], varied: int, device: str) -> dict[str, Job]:
    arguments = [torch.tensor(it, device=device) if is_array(it) else it for it in given]
    torch.compiler.reset()
    leaves = [it.requires_grad_() for it in arguments[:varied]]
    loss = LOSSES[name]
    whole = loss if name in ("simulation", "ring") else torch.compile(loss)

    def job(function: Callable[..., Array], library: type[Eager]) -> Job:
        return lambda: torch.autograd.grad(function(library, *arguments), leaves)[0]

    jobs = {"PyTorch": job(loss, Eager), "torch.compile": job(whole, Compiled)}
    if device == "cpu":
        return jobs
    graphs = {f"{label} in a graph": as_graph(it) for label, it in jobs.items()}
    return {label: awaited(it) for label, it in (jobs | graphs).items()}


def as_graph(job: Job) -> Job:
    """The job as one CUDA graph, so that Python launches nothing."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    with torch.cuda.stream(stream):
        job()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        gradient = job()

    def run() -> Array:
        graph.replay()
        return gradient

    return run


def awaited(job: Job) -> Job:
    def run() -> Array:
        gradient = job()
        torch.cuda.synchronize()
        return gradient

    return run


def with_jax(name: str, given: list[Array], varied: int) -> dict[str, Job]:
    import jax

    class Traced:
        maths = jax.numpy
        wrap: Any = staticmethod(lambda step: step)

        @classmethod
        def repeat(cls, steps: int, step: Callable[[Array], Array], state: Array) -> Array:
            own = cls.wrap(step)
            return jax.lax.scan(lambda it, _: (own(it), None), state, length=steps)[0]

        @staticmethod
        def bordered(inner: Array) -> Array:
            return jax.numpy.pad(inner, 1)

    class Remembering(Traced):
        wrap = staticmethod(jax.checkpoint)

    arguments = [jax.numpy.array(it) if is_array(it) else it for it in given]
    fixed = [0] + [at + 1 for at, it in enumerate(given) if not is_array(it)]
    both = jax.value_and_grad(LOSSES[name], tuple(range(1, varied + 1)))
    compiled = jax.jit(both, static_argnums=fixed)

    def job(library: type[Traced]) -> Job:
        return lambda: jax.block_until_ready(compiled(library, *arguments))[1][0]

    return {"JAX": job(Traced), "jax.checkpoint": job(Remembering)}


def best(job: Job) -> float:
    """The shortest of several runs, after one that compiles."""
    times: list[float] = []
    while len(times) < 4 or sum(times[1:]) < 0.5:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def answer(order: dict[str, Any]) -> dict[str, float]:
    name, varied, device = order["loss"], order["varied"], order["device"]
    given = [numpy.fromfile(*it) if isinstance(it, list) else it for it in order["arguments"]]
    jobs = with_torch(name, given, varied, device)
    if device == "cpu":
        jobs |= with_jax(name, given, varied)
    for label, job in jobs.items():
        gradient = job()
        on_host = gradient.cpu() if isinstance(gradient, torch.Tensor) else gradient
        numpy.asarray(on_host).tofile(Path(order["folder"]) / label)
    return {label: best(job) for label, job in jobs.items()}


for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))), flush=True)
