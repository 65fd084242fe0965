"""Every example of the table of functions, through Python and so through volley_call."""

import json
import keyword
import re

import pyarrow as pa
import pytest
import volley


def column(text):
    name, rows = re.fullmatch(r'([a-z][^"]*?) (\[.*\])', text).groups()
    rows = json.loads(rows)
    dtype = pa.array(volley.cast(pa.nulls(0), name)).type
    if pa.types.is_decimal(dtype) or any(isinstance(row, str) for row in rows):
        spelled = [None if row is None else str(row) for row in rows]
        return pa.array(volley.cast(pa.array(spelled, pa.string()), dtype))
    return pa.array(rows, dtype)


def operand(text):
    if text.endswith("]"):
        return column(text)
    try:
        return None if text == "nil" else json.loads(text)
    except ValueError:
        one_row = volley.Pipeline(pa.table({"x": [0]}))
        return pa.table(one_row.select(text).collect())[0][0]


EXAMPLES = [(f, example) for f in volley.functions() for example in f.examples]


@pytest.mark.parametrize("f, example", EXAMPLES, ids=[f.name for f, _ in EXAMPLES])
def test_example(f, example):
    operands = [operand(text) for text in example.operands]
    ways = [lambda: volley.call(f.name, *operands)]
    if f.name not in ("cast", "filter", "is_in"):  # whose settings are Python's own
        typed = getattr(volley, f.name + "_" * keyword.iskeyword(f.name))
        ways.append(lambda: typed(*operands))
    for way in ways:
        if example.err:
            errors = ValueError, IndexError, TypeError, NotImplementedError
            with pytest.raises(errors, match=re.escape(example.err)):
                way()
        else:
            got, want = pa.array(way()), column(example.want)
            assert got.type == want.type
            assert repr(got.to_pylist()) == repr(want.to_pylist())  # NaN is NaN


def test_a_type_is_a_setting():
    halves = pa.array([1.5, 300.0])
    for to in "int8", pa.int8():
        got = pa.array(volley.call("cast", halves, to, "round", "null"))
        assert got == pa.array([1, None], pa.int8())


def test_bad_calls():
    with pytest.raises(ValueError, match="multiply"):
        volley.call("multipy", pa.array([1]), 2)
    for f in volley.functions():
        for operands in [], [pa.int8()], [1, 2, 3]:
            with pytest.raises((ValueError, TypeError), match=f.name):
                volley.call(f.name, *operands)
