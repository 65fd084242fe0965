"""Times CuPy and PyTorch, on data that is already on the GPU.

Arrays travel as files of raw values, without nulls. Each call waits for the GPU.
"""

from typing import Any

import cupy
import numpy
import torch
from serve import Call, Reply, nanoseconds, serve


def read(source: dict[str, Any]) -> Any:
    if source["type"] != "bool":
        return numpy.fromfile(source["path"], source["type"])
    packed = numpy.fromfile(source["path"], "uint8")
    return numpy.unpackbits(packed, count=source["rows"], bitorder="little").view(bool)


def cupy_call(op: str, values: Any, other: Any, to: str) -> Call:
    values = cupy.asarray(values)
    other = None if other is None else cupy.asarray(other)
    work: Call = {
        "sum": lambda: values.sum().item(),
        "filter": lambda: values[other],
        "take": lambda: values.take(other),
        "cast": lambda: values.astype(to),
    }[op]
    wait = cupy.cuda.get_current_stream().synchronize
    return lambda: (work(), wait())[0]


def torch_call(op: str, values: Any, other: Any, to: str) -> Call:
    values = torch.from_numpy(values).cuda()
    other = None if other is None else torch.from_numpy(other).cuda()
    work: Call = {
        "sum": lambda: values.sum().item(),
        "filter": lambda: values[other],
        "take": lambda: values.index_select(0, other),
        "cast": lambda: values.to(getattr(torch, to)),
    }[op]
    return lambda: (work(), torch.cuda.synchronize())[0]


def less_work(op: str, kind: str, to: str) -> str:
    if op == "sum":
        return {"int64": "wraps on overflow", "float32": "sums in 32 bits"}.get(
            kind, ""
        )
    lossless = op != "cast" or numpy.dtype(kind).itemsize < numpy.dtype(to).itemsize
    return "" if lossless else "a changed value is unchecked"


def on_host(result: Any) -> Any:
    if isinstance(result, int | float):
        return numpy.array([result])
    is_tensor = isinstance(result, torch.Tensor)
    return result.cpu().numpy() if is_tensor else cupy.asnumpy(result)


class Server:
    def __init__(self) -> None:
        self.given: tuple[str, Any, Any, str] = ("", None, None, "")
        self.calls: dict[str, Call] = {}

    def versions(self) -> Reply:
        return {"versions": {"cupy": cupy.__version__, "torch": torch.__version__}}

    def load(self, op: str, values: Any, other: Any = None, to: str = "") -> Reply:
        self.calls.clear()
        cupy.get_default_memory_pool().free_all_blocks()
        torch.cuda.empty_cache()
        self.given = op, read(values), other and read(other), to
        return {}

    def prepare(self, peer: str, answer: str) -> Reply:
        self.calls[peer] = {"cupy": cupy_call, "torch": torch_call}[peer](*self.given)
        result = on_host(self.calls[peer]())
        result.tofile(answer)
        op, values, _, to = self.given
        return {
            "type": result.dtype.name,
            "lessWork": less_work(op, values.dtype.name, to),
        }

    def time(self, peer: str, calls: int) -> Reply:
        return {"total": nanoseconds(self.calls[peer], calls)}


if __name__ == "__main__":
    serve(Server(), (cupy.cuda.memory.OutOfMemoryError, torch.cuda.OutOfMemoryError))
