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


def q6_call(peer: str, table: dict[str, Any]) -> Call:
    """The rows are found once, which is quicker than masking each column."""
    library = {"cupy": cupy, "torch": torch}[peer]
    upload = cupy.asarray if peer == "cupy" else lambda x: torch.from_numpy(x).cuda()
    day, discount, quantity, price = (
        upload(table[name]) for name in ("shipdate", "discount", "quantity", "price")
    )

    def call() -> Any:
        in_1994 = (day >= 8766) & (day < 9131)
        mask = in_1994 & (discount >= 0.05) & (discount <= 0.07) & (quantity < 24)
        (rows,) = library.where(mask)
        return (price[rows] * discount[rows]).sum().item()

    return call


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
        self.op = self.to = ""
        self.arrays: dict[str, Any] = {}
        self.calls: dict[str, Call] = {}

    def versions(self) -> Reply:
        return {"versions": {"cupy": cupy.__version__, "torch": torch.__version__}}

    def load(self, op: str, to: str = "", **arrays: Any) -> Reply:
        self.calls.clear()
        cupy.get_default_memory_pool().free_all_blocks()
        torch.cuda.empty_cache()
        self.op, self.to = op, to
        self.arrays = {name: read(source) for name, source in arrays.items()}
        return {}

    def prepare(self, peer: str, answer: str) -> Reply:
        less = ""
        if self.op == "pipeline":
            self.calls[peer] = q6_call(peer, self.arrays)
        else:
            values, other = self.arrays["values"], self.arrays.get("other")
            make_call = {"cupy": cupy_call, "torch": torch_call}[peer]
            self.calls[peer] = make_call(self.op, values, other, self.to)
            less = less_work(self.op, values.dtype.name, self.to)
        result = on_host(self.calls[peer]())
        result.tofile(answer)
        return {"type": result.dtype.name, "lessWork": less}

    def time(self, peer: str, calls: int) -> Reply:
        return {"total": nanoseconds(self.calls[peer], calls)}


if __name__ == "__main__":
    serve(Server(), (cupy.cuda.memory.OutOfMemoryError, torch.cuda.OutOfMemoryError))
