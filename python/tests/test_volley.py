import gc
import os
import subprocess
import sys
import threading

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import volley

ORDERS = pa.table(
    {"region": ["n", "s", "n", None], "price": [1.5, 2.0, 4.0, 8.0]},
    metadata={"shop": "a"},
)

LAYOUTS = [
    pa.nulls(3),
    pa.array([True, None, False]),
    pa.array(["a", None, "long enough to leave its view"]),
    pa.array(["a", None, "long enough to leave its view"], pa.string_view()),
    pa.array(["a", None, "b"], pa.string_view()),
    pa.array(["a", None, "a"]).dictionary_encode(),
    pa.array([[1], None, [2, None]], pa.large_list(pa.int8())),
    pa.array([[1], None, [2, None]], pa.list_view(pa.int8())),
    pa.array([[1, 2], None, [3, 4]], pa.list_(pa.int16(), 2)),
    pa.array([{"a": 1}, None, {"a": None}]),
    pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int8())),
    pa.array([86_400_000, None, None], pa.timestamp("ms", "UTC")),
    pa.array([1, None, 3], pa.decimal128(9, 2)),
    pc.run_end_encode(pa.array([1, 1, 2])),
    pa.UnionArray.from_sparse(
        pa.array([0, 1, 0], pa.int8()), [pa.array([1, 2, 3]), pa.array(["a", "b", "c"])]
    ),
    pa.UnionArray.from_dense(
        pa.array([0, 1, 0], pa.int8()),
        pa.array([0, 0, 1], pa.int32()),
        [pa.array([1, 2]), pa.array(["a"])],
    ),
    pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(12.0).reshape(3, 2, 2)),
]


def address(array):
    return array.buffers()[1].address


@pytest.mark.parametrize("array", LAYOUTS, ids=lambda array: str(array.type))
def test_every_layout_crosses_both_ways(array):
    rows = array.to_pylist()
    for result, want in (
        (volley.to_host(array[1:]), rows[1:]),
        (volley.take(array, pa.array([2, 0])), [rows[2], rows[0]]),
        (volley.filter(array[1:], pa.array([False, False])), []),
    ):
        got = pa.array(result)
        got.validate(full=True)
        assert (got.type, got.to_pylist()) == (array.type, want)


def test_operations_agree_with_pyarrow():
    random = np.random.default_rng(1)
    a, b = (
        pa.array(random.integers(1, 50, 1001), mask=random.random(1001) < 0.1)
        for _ in range(2)
    )
    for name in [
        "equal",
        "not_equal",
        "less",
        "less_equal",
        "greater",
        "greater_equal",
        "add",
        "subtract",
        "multiply",
        "divide",
    ]:
        for right in b, 7, 2.5:
            assert pa.array(getattr(volley, name)(a, right)) == getattr(pc, name)(
                a, right
            ), name
    for name in ["sum", "mean", "min", "max", "count"]:
        assert getattr(volley, name)(a).item() == getattr(pc, name)(a).as_py()
    x, y = pc.less(a, 25), pc.less(b, 25)
    assert pa.array(volley.and_(x, y)) == pc.and_kleene(x, y)
    assert pa.array(volley.or_(x, True)) == pc.or_kleene(x, True)
    assert pa.array(volley.not_(volley.is_null(a))) == a.is_valid()
    assert pa.array(volley.filter(a, y, keep_nulls=True)) == pc.filter(
        a, y, "emit_null"
    )
    assert pa.array(volley.is_in(ORDERS["region"], ["n", "x"])).to_pylist() == [
        True,
        False,
        True,
        None,
    ]
    assert pa.array(
        volley.cast(
            pa.array([1.5, 300.0]), pa.int8(), allow_rounding=True, null_on_error=True
        )
    ).to_pylist() == [1, None]
    assert volley.sum(pa.chunked_array([], pa.int8())).item() is None
    assert pa.array(volley.max(ORDERS["region"])).to_pylist() == ["s"]


def test_tables_keep_their_schema():
    taken = pa.table(volley.take(ORDERS, pa.array([2, None])))
    assert taken.equals(ORDERS.take(pa.array([2, None])), check_metadata=True)
    twice = pa.concat_tables([ORDERS, ORDERS])
    assert pa.record_batch(volley.to_host(twice)).to_pydict() == twice.to_pydict()
    nothing = volley.Pipeline(ORDERS).filter("price < 0").collect()
    assert (len(nothing), pl.DataFrame(nothing).columns) == (0, ["region", "price"])


def test_nothing_is_copied():
    numbers = np.arange(1000.0)
    shared = volley.cast(numbers, "float64")
    assert (
        np.from_dlpack(shared).ctypes.data
        == address(pa.array(shared))
        == numbers.ctypes.data
    )
    assert not np.from_dlpack(shared).flags.writeable

    result = volley.add(numbers, 1)
    place = address(pa.array(result))
    series = pl.Series(result)
    assert (
        address(series.to_arrow()) == address(pa.array(volley.to_host(series))) == place
    )

    table = volley.Pipeline(pl.DataFrame({"x": series})).select("x").collect()
    assert (
        address(pa.table(table)["x"].chunk(0))
        == address(pl.DataFrame(table)["x"].to_arrow())
        == np.from_dlpack(table).ctypes.data
        == place
    )


def test_duckdb_on_both_sides():
    relation = duckdb.sql("SELECT i % 3 AS k, i AS v FROM range(100000) t(i)")
    totals = (  # noqa: F841
        volley.Pipeline(relation)
        .filter("v >= 10")
        .group_by("k")
        .aggregate("total: sum(v)")
        .stream()
    )
    want = (
        duckdb.connect()
        .sql(
            "SELECT i % 3 AS k, sum(i) FROM range(10, 100000) t(i) GROUP BY k ORDER BY k"
        )
        .fetchall()
    )
    assert duckdb.connect().sql("SELECT * FROM totals ORDER BY k").fetchall() == want

    batch = duckdb.sql("SELECT i FROM range(1000) t(i)").to_arrow_table()
    assert address(pa.table(volley.to_host(batch))["i"].chunk(0)) == address(
        batch["i"].chunk(0)
    )


def test_tensors():
    images = np.arange(24, dtype=np.uint8).reshape(4, 2, 3)
    floats = volley.cast(
        volley.filter(images, pa.array([False, True, False, True])), "float32"
    )
    assert np.from_dlpack(floats).dtype == np.float32 and np.array_equal(
        np.from_dlpack(floats), images[1::2]
    )
    dtype = pa.fixed_shape_tensor(pa.int8(), [2, 3, 4], permutation=[2, 0, 1])
    permuted = pa.ExtensionArray.from_storage(
        dtype, pa.FixedSizeListArray.from_arrays(pa.array(range(48), pa.int8()), 24)
    )[1:]
    assert np.array_equal(
        np.from_dlpack(volley.to_host(permuted)),
        np.arange(24, 48).reshape(1, 2, 3, 4).transpose(0, 3, 1, 2),
    )
    assert np.from_dlpack(volley.to_host(pa.array([None, 1, 2])[1:])).tolist() == [1, 2]
    assert np.from_dlpack(volley.to_host(np.empty((0, 2)))).shape == (0, 2)


def failing_reader():
    def batches():
        yield from ORDERS.to_batches()
        raise OSError("the disk failed")

    return pa.RecordBatchReader.from_batches(ORDERS.schema, batches())


@pytest.mark.parametrize(
    "kind, text, call",
    [
        (ValueError, "row 1", lambda: volley.cast(pa.array([1, 300]), "int8")),
        (IndexError, "index 4", lambda: volley.take(ORDERS, pa.array([4]))),
        (TypeError, "neither", lambda: volley.sum([1, 2])),
        (TypeError, "column", lambda: volley.sum(ORDERS)),
        (TypeError, "literal", lambda: volley.filter(1, pa.array([True]))),
        (TypeError, "complex", lambda: volley.sum(np.array([1j]))),
        (TypeError, "dense", lambda: volley.sum(np.array([[1j]]))),
        (
            ValueError,
            '"price"',
            lambda: volley.Pipeline(ORDERS).filter("prize > 1").stream(),
        ),
        (
            ValueError,
            "aggregate",
            lambda: volley.Pipeline(ORDERS).group_by("region").collect(),
        ),
        (
            OSError,
            "the disk failed",
            lambda: volley.Pipeline(failing_reader()).aggregate("count()").collect(),
        ),
        (
            OSError,
            "the disk failed",
            lambda: pa.table(volley.Pipeline(failing_reader()).stream()),
        ),
        (OSError, "the disk failed", lambda: volley.to_host(failing_reader())),
        (
            BufferError,
            "null",
            lambda: np.from_dlpack(volley.to_host(pa.array([1, None]))),
        ),
        (BufferError, "utf8", lambda: np.from_dlpack(volley.to_host(pa.array(["a"])))),
        (BufferError, "read-only", lambda: volley.to_host(np.arange(2)).__dlpack__()),
        (ValueError, "one row", lambda: volley.to_host(np.arange(2)).item()),
    ],
)
def test_errors(kind, text, call):
    with pytest.raises(kind, match=text):
        call()


def test_a_stream_is_read_once_and_can_be_abandoned():
    stream = volley.Pipeline(ORDERS).stream()
    assert pa.table(stream) == ORDERS
    with pytest.raises(OSError, match="already been read"):
        pa.table(stream)
    endless = pa.RecordBatchReader.from_batches(
        ORDERS.schema, iter(lambda: ORDERS.to_batches()[0], None)
    )
    reader = pa.RecordBatchReader.from_stream(
        volley.Pipeline(endless).filter("price > 3").stream()
    )
    assert reader.read_next_batch()["price"][0].as_py() == 4
    reader.close()


def test_calls_release_the_gil():
    """With switching turned off, the other thread runs only if a call lets go of the GIL."""
    numbers, results, ran, go = (
        volley.to_host(np.arange(1e6)),
        [],
        [],
        threading.Event(),
    )
    threading.Thread(target=lambda: ran.append(go.wait())).start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        while not ran and len(results) < 10_000:
            results.append(volley.sum(numbers))
        assert ran
    finally:
        sys.setswitchinterval(interval)


def test_memory_is_flat():
    def resident_after(calls):
        for i in range(calls // 2):
            values = pa.array(range(i, i + 100))
            pa.array(volley.filter(values, volley.greater(values, i + 50)))
            if i % 10 == 0:
                np.from_dlpack(volley.to_host(np.arange(100)))
                pa.table(volley.Pipeline(ORDERS).limit(1).stream())
        gc.collect()
        with open("/proc/self/statm") as pages:
            return int(pages.read().split()[1]) * os.sysconf(
                "SC_PAGE_SIZE"
            ), pa.total_allocated_bytes()

    (before, inputs_before), (after, inputs_after) = (
        resident_after(20_000),
        resident_after(100_000),
    )
    assert inputs_after == inputs_before
    assert after - before < 3 << 20  # 32 bytes a call would pass this


def test_fork():
    script = """
import os, sys, pyarrow as pa, volley

def in_child(work):
    if (child := os.fork()) == 0:
        work()
        sys.stdout.flush()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0

def add_up():
    try:
        print(volley.sum(pa.array([1, 2])).item())
    except RuntimeError as error:
        print(error)

in_child(add_up)
held = [volley.add(pa.array([1]), 1)]
held += [pa.array(held[0]), held[0].__arrow_c_array__(), held[0].__arrow_c_stream__()]
in_child(lambda: (held.clear(), add_up()))
"""
    first, second = subprocess.run(
        [sys.executable, "-c", script],
        capture_output=True,
        text=True,
        timeout=60,
        check=True,
    ).stdout.splitlines()
    assert first == "3" and "was forked" in second


class Only:
    """Shows one protocol of a result."""

    def __new__(cls, data, method):
        return type(
            "Only",
            (),
            {method: lambda self, **options: getattr(data, method)(**options)},
        )()


@pytest.mark.usefixtures("gpu")
def test_data_stays_on_a_gpu():
    numbers = volley.to_gpu(np.arange(10.0))
    kept = volley.cast(volley.filter(numbers, volley.greater(numbers, 6)), "float32")
    assert kept.__dlpack_device__() == (2, 0)
    legacy = type("Legacy", (), {"__dlpack__": lambda self: kept.__dlpack__()})()
    for source in (
        legacy,
        *(
            Only(kept, method)
            for method in (
                "__dlpack__",
                "__arrow_c_device_array__",
                "__arrow_c_device_stream__",
            )
        ),
    ):
        doubled = volley.multiply(source, 2)
        assert doubled.__dlpack_device__() == (2, 0)
        assert np.from_dlpack(volley.to_host(doubled)).tolist() == [14, 16, 18]
    with pytest.raises(ValueError, match="on a GPU"):
        kept.__arrow_c_stream__()

    orders = Only(volley.to_gpu(ORDERS), "__arrow_c_device_stream__")
    for predicate, rows in ("price > 3", ORDERS[2:]), ("price < 0", ORDERS[:0]):
        dear = volley.Pipeline(orders).filter(predicate).collect()
        assert (
            dear.__dlpack_device__() == (2, 0)
            and pa.table(volley.to_host(dear)) == rows
        )
