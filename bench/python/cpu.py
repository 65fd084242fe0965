"""Times pyarrow and Polars, and Volley's package if it is installed.

Arrays travel as Arrow IPC files. The first argument limits the threads.
"""

import importlib.util
import keyword
import os
import sys
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

os.environ["POLARS_MAX_THREADS"] = sys.argv[1]  # read when Polars is imported
os.environ["GOMAXPROCS"] = sys.argv[1]

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from serve import Call, Reply, nanoseconds, serve

# A call on this many rows is all overhead, yet too long for a one-row fast path.
OVERHEAD_ROWS = 8


@dataclass(frozen=True)
class Input:
    op: str
    values: Any
    other: Any
    scalar: Any
    to: Any
    rest: tuple[Any, ...] = ()  # further arrays
    settings: tuple[Any, ...] = ()

    @property
    def kind(self) -> Any:
        is_batch = isinstance(self.values, pa.RecordBatch)
        return self.values.column(0).type if is_batch else self.values.type

    def shortened(self) -> "Input":
        values = self.values[:OVERHEAD_ROWS]
        other = self.other
        if other is not None and self.op != "is_in":
            other = other[:OVERHEAD_ROWS]
        if self.op == "take":
            other = pa.array(range(len(values)), self.other.type)
        rest = tuple(array[:OVERHEAD_ROWS] for array in self.rest)
        return replace(self, values=values, other=other, rest=rest)


def pyarrow_call(given: Input) -> Call:
    values, other = given.values, given.other
    if given.op == "cast":
        options = pc.CastOptions.safe(given.to)
        return partial(pc.call_function, "cast", [values], options)
    if given.op == "is_in":
        return partial(pc.call_function, "is_in", [values], pc.SetLookupOptions(other))
    if given.op in ("filter", "take") and not isinstance(values, pa.Array):
        return partial(pc.get_function(given.op).call, [values, other])
    name = {
        "filter": "array_filter",
        "take": "array_take",
        "and": "and_kleene",
        "or": "or_kleene",
        "not": "invert",
    }.get(given.op, given.op)
    if pa.types.is_integer(given.kind) and name + "_checked" in pc.list_functions():
        name += "_checked"
    of_a_sample = pc.VarianceOptions(ddof=1) if name in ("variance", "stddev") else None
    operands = [x for x in (values, other, given.scalar, *given.rest) if x is not None]
    return partial(pc.get_function(name).call, operands, of_a_sample)


def pyarrow_less_work(given: Input) -> str:
    kind = given.kind
    if given.op == "sum" and kind in (pa.int64(), pa.uint64()):
        return "wraps on overflow"
    if given.op == "cast" and (kind, given.to) == (pa.float64(), pa.float32()):
        return "overflow is unchecked"
    if given.op == "cast" and pa.types.is_decimal(kind) and given.to == pa.float64():
        return "rounds twice"
    return ""


def polars_holds(kind: Any) -> bool:
    """Reports whether Polars works on a type in Arrow's own layout."""
    if kind is None or kind == pa.string_view():
        return True
    return bool(pa.types.is_primitive(kind) or pa.types.is_decimal128(kind))


def in_polars(values: Any) -> Any:
    return pl.from_arrow(values, rechunk=False)


def polars_call(given: Input) -> Call:
    if not polars_holds(given.kind) or not polars_holds(given.to):
        raise pl.exceptions.InvalidOperationError("Polars converts this layout")
    values = in_polars(given.values)
    if given.op == "cast":
        return partial(values.cast, pl.Series(pa.array([], given.to)).dtype)
    if given.op == "take":
        # Indexing is several times quicker than Series.gather.
        return partial(values.__getitem__, pl.Series(given.other).cast(pl.UInt32))
    if given.op == "filter":
        return partial(values.filter, in_polars(given.other))
    if given.op == "is_in":
        return partial(values.is_in, in_polars(given.other).implode())
    divide = "__floordiv__" if values.dtype.is_integer() else "__truediv__"
    name = {
        "equal": "__eq__",
        "not_equal": "__ne__",
        "less": "__lt__",
        "less_equal": "__le__",
        "greater": "__gt__",
        "greater_equal": "__ge__",
        "and": "__and__",
        "or": "__or__",
        "not": "not_",
        "add": "__add__",
        "subtract": "__sub__",
        "multiply": "__mul__",
        "divide": divide,
        "true_divide": "__truediv__",
        "variance": "var",
        "stddev": "std",
    }.get(given.op, given.op)
    if not hasattr(values, name):
        raise pl.exceptions.InvalidOperationError(f"Polars has no {name}")
    if given.scalar is not None:
        return partial(getattr(values, name), given.scalar.as_py())
    others = [in_polars(x) for x in (given.other, *given.rest) if x is not None]
    return partial(getattr(values, name), *others)


def polars_less_work(given: Input) -> str:
    kind = given.kind
    is_integer, is_float = pa.types.is_integer(kind), pa.types.is_floating(kind)
    if given.op == "sum" and kind in (pa.int32(), pa.uint32(), pa.float32()):
        return "sums in 32 bits"
    if given.op == "sum" and kind in (pa.int64(), pa.uint64()):
        return "wraps on overflow"
    if given.op in ("add", "subtract", "multiply", "divide") and is_integer:
        return "overflow is unchecked"
    if given.op == "multiply" and pa.types.is_decimal(kind):
        return "rounds the product"
    if kind == pa.string_view() or pa.types.is_decimal(kind):
        return ""
    if given.op == "cast" and is_float and pa.types.is_integer(given.to):
        return "drops fractions"
    to_float = given.op == "cast" and pa.types.is_floating(given.to)
    if to_float and kind.bit_width >= given.to.bit_width:
        return "a changed value is unchecked"
    return ""


PEERS = {
    "pyarrow": (pyarrow_call, pyarrow_less_work),
    "polars": (polars_call, polars_less_work),
}


def volley_call(given: Input, from_pyarrow: bool) -> Call:
    """Goes from pyarrow's data and back, or else stays with the C library's handles."""
    import volley

    operands = [x for x in (given.values, given.other, *given.rest) if x is not None]
    if not from_pyarrow:
        operands = [volley.to_host(x) for x in operands]
    if given.op == "is_in":
        operands[1] = given.other.to_pylist()
    elif given.scalar is not None:
        operands.append(given.scalar.as_py())
    elif given.to is not None:
        operands.append(given.to)
    if not isinstance(operands[-1], (int, float, str)) and given.scalar is not None:
        raise pa.ArrowNotImplementedError("only plain literals are raced")
    function = getattr(volley, given.op + "_" * keyword.iskeyword(given.op))
    operands += given.settings
    if not from_pyarrow:
        return partial(function, *operands)
    back = {pa.RecordBatch: pa.record_batch, pa.ChunkedArray: pa.chunked_array}.get(
        type(given.values), pa.array
    )
    return lambda: back(function(*operands))


def shaped(whole: Any, offset: int, chunk_rows: int) -> Any:
    if offset:
        return pa.concat_arrays([whole[:offset], whole])[min(offset, len(whole)) :]
    if chunk_rows:
        starts = range(0, len(whole), chunk_rows)
        return pa.chunked_array(
            pa.concat_arrays([whole[start : start + chunk_rows]]) for start in starts
        )
    return whole


def read(path: str) -> Any:
    """Reads into pyarrow's own memory, as a program that built the array would."""
    if not path:
        return None
    with pa.OSFile(path) as file:
        column = pa.ipc.open_file(file).get_batch(0).column(0)
    return pa.concat_arrays([column])


def write(path: str, result: Any) -> None:
    if type(result).__module__.startswith("volley"):
        result = pa.chunked_array(result)
    if isinstance(result, pl.DataFrame):
        result = result.to_struct()
    if isinstance(result, pa.RecordBatch):
        result = result.to_struct_array()
    elif isinstance(result, pa.ChunkedArray):
        result = result.combine_chunks()
    elif isinstance(result, pl.Series):
        result = result.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    elif isinstance(result, pa.Scalar):
        result = pa.repeat(result, 1)
    elif not isinstance(result, pa.Array):
        is_huge = isinstance(result, int) and result >= 2**63
        result = pa.array([result], pa.uint64() if is_huge else None)
    batch = pa.record_batch([result], names=["answer"])
    with pa.ipc.new_file(path, batch.schema) as writer:
        writer.write_batch(batch)


class Server:
    def __init__(self) -> None:
        self.given = Input("", None, None, None, None)
        self.calls: dict[str, tuple[Call, Call | None]] = {}

    def versions(self) -> Reply:
        versions = {"pyarrow": pa.__version__, "polars": pl.__version__}
        if importlib.util.find_spec("volley"):
            versions["volley"] = "installed"
        return {"versions": versions}

    def load(
        self,
        op: str,
        values: str,
        other: str,
        scalar: str,
        to: str,
        rest: list[Reply],
        shape: Reply,
    ) -> Reply:
        self.calls.clear()
        self.given = Input("", None, None, None, None)
        pa.default_memory_pool().release_unused()
        layout = partial(shaped, offset=shape["offset"], chunk_rows=shape["chunkRows"])
        rows = layout(read(values))
        if shape["columns"]:
            copies = range(shape["columns"])
            rows = pa.record_batch({f"x{i}": pa.concat_arrays([rows]) for i in copies})
        self.given = Input(
            op,
            rows,
            layout(read(other)) if other and op != "take" else read(other),
            read(scalar)[0] if scalar else None,
            read(to).type if to else None,
            tuple(read(each["path"]) for each in rest if "path" in each),
            tuple(each["setting"] for each in rest if "setting" in each),
        )
        return {}

    def prepare(self, peer: str, answer: str) -> Reply:
        less_work = ""
        if peer in PEERS and self.given.settings:
            raise pa.ArrowNotImplementedError(
                "each library spells settings its own way"
            )
        if peer in PEERS:
            make_call, explain = PEERS[peer]
            self.calls[peer] = make_call(self.given), make_call(self.given.shortened())
            less_work = explain(self.given)
        else:
            self.calls[peer] = volley_call(self.given, peer == "volley-python"), None
        write(answer, self.calls[peer][0]())
        return {"lessWork": less_work}

    def time(self, peer: str, calls: int) -> Reply:
        call, overhead = self.calls[peer]
        if overhead is None:
            return {"total": nanoseconds(call, calls)}
        overhead()
        least = min(nanoseconds(overhead, max(calls // 4, 1)) for _ in range(3))
        return {
            "total": nanoseconds(call, calls),
            "overhead": least * calls // max(calls // 4, 1),
        }


if __name__ == "__main__":
    pa.set_cpu_count(int(sys.argv[1]))
    serve(Server(), (pa.ArrowException, pl.exceptions.PolarsError))
