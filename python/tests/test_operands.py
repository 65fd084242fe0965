"""Literals, NumPy's arrays, and the types that must survive the way in and out."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import volley


def rows(column):
    array = pa.array(column)
    array.validate(full=True)
    return array.to_pylist()


def around(middle, dtype):
    """Returns a column of the values next below, at and next above a stored count, and a null."""
    storage = pa.int32() if dtype.bit_width == 32 else pa.int64()
    return pa.array([middle - 1, middle, middle + 1, None], storage).cast(dtype)


def decimals(*texts):
    return pa.array([*map(Decimal, texts), None])


NANOS = 1_700_000_000_123_456_789
MICROS = NANOS // 1000
MOMENT = datetime(2023, 11, 14, 22, 13, 20, 123456, UTC)
TOKYO = pa.timestamp("us", "Asia/Tokyo")

MIDDLES = [
    *(
        (around(2, pa.int64()), kind(2))
        for kind in (np.int8, np.uint16, np.int32, np.uint64, np.longlong)
    ),
    *(
        (around(2, pa.int64()), kind(2))
        for kind in (np.float16, np.float32, np.float64, np.longdouble, np.array)
    ),
    (pa.array(["a", "b", "c", None]), np.str_("b")),
    (pa.array([b"a", b"b", b"c", None]), np.bytes_(b"b")),
    (pa.array([b"a", b"b", b"c", None]), bytearray(b"b")),
    (pa.array([2**64 - 3, 2**64 - 2, 2**64 - 1, None], pa.uint64()), 2**64 - 2),
    (decimals(10**30 - 1, 10**30, 10**30 + 1), 10**30),
    (pa.array([-(2.0**301), -(2.0**200), 0, None]), -(2**200)),
    (decimals("0.04", "0.05", "0.06"), Decimal("0.0500")),
    (decimals("-1.01", "-1.00", "0"), Decimal(-1)),
    (around(1000, pa.int32()), Decimal("1E+3")),
    (decimals("0", "1E-50", "2E-50"), Decimal("1E-50")),
    (around(-1, pa.date32()), date(1969, 12, 31)),
    (around(86400, pa.timestamp("s")), date(1970, 1, 2)),
    (around(31, pa.date32()), np.datetime64("1970-02")),
    (around(3600, pa.timestamp("s")), np.datetime64("1970-01-01T01")),
    (around(MICROS, pa.timestamp("us")), MOMENT.replace(tzinfo=None)),
    (around(MICROS * 1000, pa.timestamp("ns")), MOMENT.replace(tzinfo=None)),
    (around(MICROS, TOKYO), MOMENT),
    (around(MICROS, TOKYO), MOMENT.astimezone(ZoneInfo("America/New_York"))),
    (around(MICROS, TOKYO), MOMENT.astimezone(timezone(timedelta(minutes=-90)))),
    (around(NANOS, pa.timestamp("ns")), pd.Timestamp(NANOS)),
    (around(NANOS, pa.timestamp("ns")), np.datetime64(NANOS, "ns")),
    (around(NANOS, pa.timestamp("ns", "UTC")), pd.Timestamp(NANOS, tz="Asia/Tokyo")),
    (around(NANOS, pa.timestamp("ns")), pa.scalar(NANOS, pa.timestamp("ns"))),
    (around(3661, pa.time32("s")), time(1, 1, 1)),
    (around(5, pa.time64("us")), time(microsecond=5)),
    (around(-86400, pa.duration("s")), timedelta(days=-1)),
    (around(86400 * 999_999_999, pa.duration("s")), timedelta(days=999_999_999)),
    (around(1001, pa.duration("ns")), pd.Timedelta(1001)),
    (around(120, pa.duration("s")), np.timedelta64(2, "m")),
    (around(2, pa.int64()), pa.scalar(2, pa.uint8())),
    (decimals("1.4", "1.5", "1.6"), pa.scalar(Decimal("1.50"))),
    (pa.array(["a", "b", "c", None]), pa.scalar("b", pa.large_string())),
    (pa.array(["a", "b", "c", None]), pa.array(["c", "b"]).dictionary_encode()[1]),
]


def bound(column, expression, value):
    query = volley.Pipeline(pa.table({"x": column})).select(expression)
    return rows(pa.table(query.bind(p=value).collect())[0].combine_chunks())


@pytest.mark.parametrize("column, middle", MIDDLES, ids=repr)
def test_literals_are_exact(column, middle):
    assert rows(volley.greater(column, middle)) == [False, False, True, None]
    assert rows(volley.greater(middle, column)) == [True, False, False, None]
    assert rows(volley.is_in(column, [middle, None])) == [False, True, False, None]
    assert bound(column, "x > $p", middle) == [False, False, True, None]
    for values in middle, [middle, None]:
        assert bound(column, "in(x, $p)", values) == [False, True, False, None]


@pytest.mark.parametrize(
    "null",
    [
        None,
        pd.NA,
        pd.NaT,
        np.ma.masked,
        np.datetime64("NaT", "s"),
        pa.scalar(None),
        pa.scalar(None, pa.int8()),
    ],
    ids=repr,
)
def test_null_literals(null):
    column = pa.array([1, 2])
    assert rows(volley.equal(column, null)) == [None, None]
    assert rows(volley.add(null, column)) == [None, None]
    assert rows(volley.is_in(column, [null, 2])) == [False, True]
    assert bound(column, "x == $p", null) == [None, None]


def test_null_in_arithmetic_on_times():
    for null in None, pd.NaT, np.timedelta64("NaT", "s"):
        assert rows(volley.add(pa.array([MOMENT]), null)) == [None]
        assert rows(volley.subtract(pa.array([MOMENT]), null)) == [None]
    assert rows(volley.divide(pa.array([timedelta(1)]), None)) == [None]


def test_literals_in_logic_and_arithmetic():
    assert rows(volley.equal(pa.array([2.0**300]), 2**300)) == [True]
    truths = pa.array([True, False])
    assert rows(volley.and_(truths, None)) == [None, False]
    assert rows(volley.or_(truths, np.True_)) == [True, True]
    assert rows(volley.add(pa.array([1], pa.uint64()), 2**63)) == [2**63 + 1]
    assert rows(volley.add(pa.array([1]), 10**30)) == [10**30 + 1]
    assert rows(volley.add(pa.array([100], pa.int8()), np.int64(100))) == [200]
    assert rows(volley.multiply(decimals("1.10"), Decimal("0.5")))[0] == Decimal("0.55")
    moments = pa.array([MOMENT], TOKYO)
    assert rows(volley.add(moments, timedelta(hours=1))) == [
        MOMENT + timedelta(hours=1)
    ]
    assert rows(volley.subtract(moments, MOMENT)) == [timedelta()]
    assert rows(volley.divide(timedelta(seconds=1), pa.array([4]))) == [
        timedelta(seconds=0.25)
    ]
    assert rows(volley.less(pa.array([1e308]), Decimal("Infinity"))) == [True]
    assert rows(volley.less(pa.array([1e99, 1e101]), 10**100)) == [True, False]


@pytest.mark.parametrize(
    "kind, column, literal",
    [
        (TypeError, around(0, TOKYO), MOMENT.replace(tzinfo=None)),
        (TypeError, around(0, pa.timestamp("us")), MOMENT),
        (TypeError, around(1, pa.time64("us")), time(tzinfo=UTC)),
        (TypeError, around(0, pa.duration("s")), np.timedelta64(1, "M")),
        (TypeError, around(0, pa.int64()), np.complex64(1)),
        (ValueError, around(0, pa.timestamp("ns")), np.datetime64(1, "ps")),
        (ValueError, around(0, pa.date32()), np.datetime64(2**40, "D")),
        (ValueError, around(0, pa.int64()), 10**80 + 1),
        (ValueError, around(0, pa.int64()), np.longdouble(2**63) + 1),
    ],
)
def test_literals_that_have_no_exact_meaning_are_refused(kind, column, literal):
    with pytest.raises(kind, match="volley"):
        volley.equal(column, literal)


@pytest.mark.parametrize(
    "members",
    [
        np.array([2, 9]),
        np.array([2.0, 9.5]),
        np.array([2, None], object),
        np.ma.array([1, 2], mask=[True, False]),
        pa.array([2, None]),
        pa.chunked_array([[9], [2]]),
        pl.Series([2, None]),
        pd.Series([2, None], dtype="Int64"),
        {2},
    ],
    ids=repr,
)
def test_is_in_takes_any_collection(members):
    assert rows(volley.is_in(pa.array([1, 2]), members)) == [False, True]
    assert bound([1, 2], "in(x, $p)", members) == [False, True]


def test_is_in_keeps_the_meaning_of_members():
    times = around(NANOS, pa.timestamp("ns"))
    for members in pl.Series(times[1:2]), times[1:2].to_numpy(), times[1:2].to_pandas():
        assert rows(volley.is_in(times, members)) == [False, True, False, None]
    for members in [0.1], np.array([0.1]), pl.Series([0.1]):
        assert rows(volley.is_in(pa.array([0.1], pa.float32()), members)) == [True]
    assert rows(volley.is_in(pa.array(["a", "b"]), np.array(["b"]))) == [False, True]
    assert rows(volley.is_in(pa.array([1]), pa.array([]))) == [False]


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "array",
    [
        np.arange(20) % 3 == 0,
        (np.arange(20) % 3 == 0)[::-2],
        np.arange(10)[::3],
        np.arange(10.0)[::-1],
        np.arange(6).reshape(3, 2)[:, 1],
        np.broadcast_to(np.int8(7), 3),
        np.arange(3, dtype=">i4"),
        np.array([(1, 2.5), (3, 4.5)], "i1, f8")["f1"],
        read_only(np.arange(3)),
        np.empty(0, bool),
        np.ma.array([1, 2, 3], mask=[False, True, False]),
        np.ma.array(np.arange(20.0), mask=np.arange(20) % 3 == 0)[::-1],
        np.ma.array([True, False, True], mask=[True, False, False]),
        np.ma.array([1, 2]),
        np.ma.array(np.array([1, 2], "M8[s]"), mask=[True, False]),
        np.array(["2024-02-29", "NaT"], "M8[D]"),
        np.array(["2024-02-29T13", "NaT"], "M8[h]"),
        np.array([1, "NaT", -5], "M8[us]")[::-1],
        np.array([3, "NaT"], "m8[10ms]"),
    ],
    ids=repr,
)
def test_numpy_arrays_keep_their_values(array):
    assert rows(volley.to_host(array)) == array.tolist()


def test_numpy_arrays_are_shared_where_arrow_has_their_layout():
    for array in (
        read_only(np.arange(9)),
        np.arange(9).view("M8[ns]"),
        np.ma.array(np.arange(9), mask=np.arange(9) > 4),
    ):
        assert pa.array(volley.to_host(array)).buffers()[1].address == array.ctypes.data


def test_numpy_masks_and_tensors():
    mask = np.ma.array([True, True, False], mask=[False, True, False])
    assert rows(volley.filter(np.arange(3), mask, keep_nulls=True)) == [0, None]
    assert rows(volley.filter(np.arange(3), np.array([True, False, True]))) == [0, 2]
    images = np.arange(24).reshape(2, 3, 4).T
    assert np.array_equal(np.from_dlpack(volley.to_host(images)), images)
    with pytest.raises(TypeError, match="mask"):
        volley.to_host(np.ma.masked_equal(images, 5))


def test_a_column_of_structs_is_a_table_unless_a_row_is_null():
    structs = pa.array([None, {"x": 1}, {"x": 2}])
    for source in structs[1:], pa.chunked_array([structs[1:2], structs[2:]]):
        pipeline = volley.Pipeline(source).filter("x > 1")
        assert pa.table(pipeline.collect()) == pa.table({"x": [2]})
        assert pa.table(pipeline.stream()) == pa.table({"x": [2]})
        assert rows(volley.is_null(source)) == [False, False]
    with pytest.raises(ValueError, match="null rows"):
        volley.Pipeline(structs).collect()


def test_polars_null_columns_at_any_depth():
    frame = pl.DataFrame(
        {
            "x": [1, 2, 3],
            "top": [None] * 3,
            "list": [[None], [], [None, None]],
            "struct": [{"a": None, "b": [None]}] * 3,
            "array": pl.Series([[None]] * 3, dtype=pl.Array(pl.Null, 1)),
        }
    )
    kept = volley.Pipeline(frame).filter("x > 1").collect()
    assert pa.table(kept).to_pylist() == frame[1:].to_dicts()
    assert pl.DataFrame(kept).equals(frame[1:])
    assert volley.count(frame["top"]).item() == 0


LEVELS = pa.dictionary(pa.int8(), pa.string(), ordered=True)
NOTED = pa.field("noted", LEVELS, nullable=False, metadata={"unit": "grade"})


@pytest.mark.parametrize(
    "dtype, value",
    [
        (LEVELS, "low"),
        (pa.dictionary(pa.int8(), pa.string()), "low"),
        (pa.list_(NOTED), ["low"]),
        (pa.large_list(pa.struct([NOTED])), [{"noted": "low"}]),
        (pa.list_view(NOTED), ["low"]),
        (pa.list_(NOTED, 1), ["low"]),
        (pa.map_(pa.int8(), NOTED.with_name("value"), keys_sorted=True), [(1, "low")]),
        (pa.map_(NOTED.with_name("key"), pa.int8()), [("low", 1)]),
    ],
    ids=str,
)
def test_schemas_survive(dtype, value):
    field = pa.field("c", dtype, nullable=False, metadata={"k": "v"})
    schema = pa.schema([("x", pa.int8()), field], metadata={"shop": "a"})
    table = pa.table([[1, 2], pa.array([value] * 2, dtype)], schema=schema)
    for result in (
        volley.take(table, pa.array([1])),
        volley.Pipeline(table).filter("x > 1").stream(),
    ):
        got = pa.table(result)
        assert got.schema.field("c").equals(field, check_metadata=True)
        assert got.to_pylist() == table[1:].to_pylist()


def test_categories_come_back_as_they_were():
    frame = pd.DataFrame({"bin": pd.cut([1, 7, 3], [0, 5, 10])})
    kept = volley.filter(frame, np.array([False, True, True]))
    assert pa.table(kept).equals(pa.table(frame)[1:], check_metadata=True)
    grades = pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"]))
    assert pl.Series(volley.take(grades, np.array([1]))).dtype == grades.dtype


def test_joined_chunks_keep_their_order():
    chunks = pa.chunked_array(
        pa.DictionaryArray.from_arrays([1], levels, ordered=True)
        for levels in (["mid", "high"], ["low", "mid", "high"])
    )
    joined = pa.array(volley.to_host(chunks))
    assert joined.to_pylist() == ["high", "mid"]
    assert joined.dictionary.to_pylist() == ["low", "mid", "high"]
    empty = pa.chunked_array([chunk[:0] for chunk in chunks.chunks])
    assert rows(volley.to_host(empty)) == []
