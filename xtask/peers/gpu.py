"""Runs the twins of `cargo xtask bench gpu`. Each line of input is an order in JSON.

{"load": path, "folder": path, "arguments": [{"name", "type", "form", "written", "restored"}]}
    Replaces the twin. The folder has each argument's bytes in a file named by its position. The
    type is NumPy's, and the form is "scalar", "array" or "picture". Each variant runs once from
    these inputs, and leaves each written argument in `<position>.<variant>`. Gives the labels.

{"time": variant, "calls": count, "seconds": length}
    For so long, and at least once, puts back the restored arguments, queues the calls and waits.
    Gives the best wall-clock seconds of one call, which leave out the putting back.

The reply is one line, {"Ok": result} or {"Err": text}. `twins.py` says what a twin is.
"""

import gc
import importlib.util
import json
import os
import sys
import time
import traceback
import warnings
from pathlib import Path
from typing import Any

import numpy
import torch
from twins import Job, Tensor, stream


class Argument:
    def __init__(self, path: Path, description: dict[str, Any]) -> None:
        self.path = path
        self.written: bool = description["written"]
        self.restored: bool = description["restored"]
        # PyTorch has few operations on unsigned words, and CUDA sees only the bits.
        numbers = numpy.fromfile(path, dtype=description["type"].replace("uint32", "int32"))
        self.value: Any
        if description["form"] == "scalar":
            self.value = numbers.item()
        elif description["form"] == "array":
            self.value = torch.from_numpy(numbers).cuda()
        else:
            self.value = torch.from_numpy(numbers)
        self.original = self.value.clone() if self.written or self.restored else None

    def restore(self) -> None:
        if self.original is not None:
            self.value.copy_(self.original)

    def save(self, variant: int, result: Tensor | None) -> None:
        answer = self.value if result is None else result
        answer.cpu().numpy().tofile(f"{self.path}.{variant}")


class Twin:
    def __init__(self, path: str, folder: Path, arguments: list[dict[str, Any]]) -> None:
        specification = importlib.util.spec_from_file_location("twin", path)
        if specification is None or specification.loader is None:
            raise ImportError(f"{path} is not Python")
        module = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(module)
        self.arguments = [Argument(folder / str(at), it) for at, it in enumerate(arguments)]
        variants: dict[str, Job] = module.variants(*(it.value for it in self.arguments))
        self.labels = list(variants)
        self.jobs = list(variants.values())

    def save_answers(self) -> None:
        for variant, job in enumerate(self.jobs):
            for argument in self.arguments:
                argument.restore()
            result = job()
            torch.cuda.synchronize()
            for argument in self.arguments:
                if argument.written:
                    argument.save(variant, result)

    def best_time(self, variant: int, calls: int, seconds: float) -> float:
        job = self.jobs[variant]
        end = time.perf_counter() + seconds
        times: list[float] = []
        while not times or time.perf_counter() < end:
            for argument in self.arguments:
                if argument.restored:
                    argument.restore()
            stream().synchronize()
            start = time.perf_counter()
            for _ in range(calls):
                job()
            stream().synchronize()
            times.append((time.perf_counter() - start) / calls)
        return min(times)


class Server:
    def __init__(self) -> None:
        self.twin: Twin | None = None

    def obey(self, order: dict[str, Any]) -> object:
        if "load" in order:
            self.twin = None
            gc.collect()
            torch.cuda.empty_cache()
            torch.cuda.set_stream(stream())
            self.twin = Twin(order["load"], Path(order["folder"]), order["arguments"])
            self.twin.save_answers()
            return self.twin.labels
        if self.twin is None:
            raise ValueError("no twin is loaded")
        return self.twin.best_time(order["time"], order["calls"], order["seconds"])


def main() -> None:
    # Whatever a library prints goes to the error stream, even from C.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    torch.set_float32_matmul_precision("highest")
    torch.set_grad_enabled(False)
    warnings.filterwarnings("ignore", "Sparse", UserWarning)
    server = Server()
    for line in sys.stdin:
        try:
            reply = {"Ok": server.obey(json.loads(line))}
        except Exception:
            reply = {"Err": traceback.format_exc()}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
