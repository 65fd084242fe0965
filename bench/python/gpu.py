"""Times CuPy and PyTorch, on data that is already on the GPU.

Arrays travel as files of raw values, without nulls. Each call waits for the GPU.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cupy
import numpy
import torch
from serve import Call, Reply, nanoseconds, serve


@dataclass
class Peer:
    """What the two libraries spell differently."""

    library: Any
    upload: Callable[[Any], Any]
    take: Callable[[Any, Any], Any]
    cast: Callable[[Any, str], Any]
    wait: Call


PEERS = {
    "cupy": Peer(
        cupy,
        upload=cupy.asarray,
        take=lambda values, indices: values.take(indices),
        cast=lambda values, to: values.astype(to),
        wait=lambda: cupy.cuda.get_current_stream().synchronize(),
    ),
    "torch": Peer(
        torch,
        upload=lambda values: torch.from_numpy(values).cuda(),
        take=lambda values, indices: values.index_select(0, indices),
        cast=lambda values, to: values.to(getattr(torch, to)),
        wait=torch.cuda.synchronize,
    ),
}


def read(source: dict[str, Any]) -> Any:
    """Neither library has decimals, so those become their unscaled int64."""
    if source["type"] == "decimal":
        return numpy.fromfile(source["path"], "int64")[::2].copy()
    if source["type"] != "bool":
        return numpy.fromfile(source["path"], source["type"])
    packed = numpy.fromfile(source["path"], "uint8")
    return numpy.unpackbits(packed, count=source["rows"], bitorder="little").view(bool)


def write(path: str, result: Any) -> Reply:
    if isinstance(result, int | float):
        values = numpy.array([result])
    elif isinstance(result, torch.Tensor):
        values = result.cpu().numpy()
    else:
        values = cupy.asnumpy(result)
    is_mask = values.dtype.name == "bool"
    (numpy.packbits(values, bitorder="little") if is_mask else values).tofile(path)
    return {"path": path, "type": values.dtype.name, "rows": len(values)}


def operation_call(peer: Peer, op: str, values: Any, other: Any) -> Call:
    """other is the mask, the indices, the right operand or the name of a type."""
    work: Callable[[Any, Any], Any] | None = {
        "sum": lambda values, _: values.sum().item(),
        "filter": operator.getitem,
        "take": peer.take,
        "cast": peer.cast,
        "greater": operator.gt,
        "equal": operator.eq,
        "add": operator.add,
        "multiply": operator.mul,
    }.get(op)
    if work is None:
        raise NotImplementedError(f"CuPy and PyTorch do not race {op}")
    return lambda: (work(values, other), peer.wait())[0]


def q6_call(peer: Peer, table: dict[str, Any], in_cents: bool) -> Call:
    """The rows are found once, which is quicker than masking each column."""
    day, discount, quantity, price = (
        table[name] for name in ("shipdate", "discount", "quantity", "price")
    )
    least, most, limit, unit = (5, 7, 2400, 1e4) if in_cents else (0.05, 0.07, 24, 1)

    def call() -> Any:
        in_1994 = (day >= 8766) & (day < 9131)
        mask = in_1994 & (discount >= least) & (discount <= most) & (quantity < limit)
        (rows,) = peer.library.where(mask)
        return (price[rows] * discount[rows]).sum().item() / unit

    return call


def group_by_call(peer: Peer, table: dict[str, Any]) -> Call:
    """The groups come down to the host, as Volley's do."""
    if peer.library is not torch:
        raise NotImplementedError("only PyTorch races the group-by")
    customer, price = table["customer"], table["price"]

    def call() -> Any:
        keys, groups = torch.unique(customer, return_inverse=True)
        totals = price.new_zeros(len(keys)).index_add_(0, groups, price)
        return keys.cpu(), totals.cpu()

    return call


def less_work(op: str, kind: str, to: str) -> str:
    if op == "sum":
        return {"int64": "wraps on overflow", "float32": "sums in 32 bits"}.get(
            kind, ""
        )
    if op in ("add", "multiply") and "int" in kind:
        return "wraps on overflow"
    lossless = op != "cast" or numpy.dtype(kind).itemsize < numpy.dtype(to).itemsize
    return "" if lossless else "a changed value is unchecked"


class Server:
    def __init__(self) -> None:
        self.op = self.to = self.query = ""
        self.scalar: float | None = None
        self.in_cents = False
        self.arrays: dict[str, Any] = {}
        self.calls: dict[str, Call] = {}

    def versions(self) -> Reply:
        return {"versions": {"cupy": cupy.__version__, "torch": torch.__version__}}

    def load(
        self,
        op: str,
        to: str = "",
        query: str = "",
        scalar: float | None = None,
        **arrays: Any,
    ) -> Reply:
        self.calls.clear()
        cupy.get_default_memory_pool().free_all_blocks()
        torch.cuda.empty_cache()
        self.op, self.to, self.query, self.scalar = op, to, query, scalar
        self.in_cents = any(source["type"] == "decimal" for source in arrays.values())
        self.arrays = {name: read(source) for name, source in arrays.items()}
        return {}

    def call_of(self, peer: Peer) -> tuple[Call, str]:
        """Also says how the peer does less work than Volley, if it does."""
        table = {name: peer.upload(values) for name, values in self.arrays.items()}
        if self.query == "q6":
            less = "reads decimals as int64, unchecked" if self.in_cents else ""
            return q6_call(peer, table, self.in_cents), less
        if self.query:
            return group_by_call(peer, table), ""
        other = table.get("other", self.to or self.scalar)
        less = less_work(self.op, self.arrays["values"].dtype.name, self.to)
        return operation_call(peer, self.op, table["values"], other), less

    def prepare(self, peer: str, answer: str) -> Reply:
        self.calls[peer], less = self.call_of(PEERS[peer])
        result = self.calls[peer]()
        parts = result if isinstance(result, tuple) else (result,)
        columns = [write(f"{answer}{i}", part) for i, part in enumerate(parts)]
        return {"columns": columns, "lessWork": less}

    def time(self, peer: str, calls: int) -> Reply:
        return {"total": nanoseconds(self.calls[peer], calls)}


if __name__ == "__main__":
    out_of_memory = cupy.cuda.memory.OutOfMemoryError, torch.cuda.OutOfMemoryError
    serve(Server(), (NotImplementedError, *out_of_memory))
