"""Pipeline.bind, and so volley_pipeline_with. test_operands.py has each kind of value."""

import gc

import pyarrow as pa
import pytest
import volley

AWKWARD = """x" || true || x == "$least' \\ \0"""
TABLE = pa.table({"x": ["a", AWKWARD, "x"], "n": [1, 2, 3]})


def numbers(result):
    return pa.table(result)["n"].to_pylist()


def test_text_stays_text():
    query = volley.Pipeline(TABLE).filter("x == $p")
    for text, want in (AWKWARD, [2]), (AWKWARD.encode(), [2]), ("x", [3]), ("$p", []):
        assert numbers(query.bind(p=text).collect()) == want
    selected = volley.Pipeline(TABLE).select('p: $p, q: "$p"').bind(p=AWKWARD)
    assert pa.table(selected.collect()).to_pylist()[0] == {"p": AWKWARD, "q": "$p"}


def test_values_serve_every_stage_and_the_last_counts():
    first = volley.Pipeline(TABLE).bind(self=1).filter("n > $self")
    first = first.aggregate("n: sum(n * $by)").bind(by=10)
    assert numbers(first.bind(self=2).collect()) == [30]
    assert numbers(first.collect()) == numbers(first.stream()) == [50]


def test_a_collection_is_read_once():
    query = volley.Pipeline(TABLE).filter("in(n, $p)")
    assert numbers(query.bind(p=[]).collect()) == []
    for values in iter([2, 3]), range(2, 4), pa.chunked_array([[2], [3]]):
        both = query.bind(p=values)
        assert numbers(both.collect()) == numbers(both.collect()) == [2, 3]


def test_a_stream_keeps_its_values_until_it_is_released():
    gc.collect()
    before = pa.total_allocated_bytes()
    text = "z" * 1000
    query = volley.Pipeline(TABLE).filter("in(n, $set)").with_columns("text: $text")
    stream = query.bind(set=pa.array([1, 3]), text=pa.scalar(text)).stream()
    gc.collect()
    assert pa.total_allocated_bytes() > before
    assert pa.table(stream)["text"].to_pylist() == [text, text]
    del stream
    gc.collect()
    assert pa.total_allocated_bytes() == before


@pytest.mark.parametrize(
    "values, kind, text",
    [
        ({}, ValueError, r"\$least"),
        ({"leest": 1}, ValueError, 'did you mean "least"'),
        ({"least": 1, "most": 2}, ValueError, 'no parameter "most"'),
        ({"least": "1"}, TypeError, r"\$least"),
        ({"least": [1]}, TypeError, "values of in"),
        ({"least": pa.array([1])}, TypeError, "values of in"),
        ({"least": TABLE}, TypeError, r"\$least"),
        ({"least": pa.int8()}, TypeError, r"\$least"),
        ({"least": object()}, TypeError, "no literal"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors(values, kind, text):
    query = volley.Pipeline(TABLE).filter("n > $least")
    for run in volley.Pipeline.collect, volley.Pipeline.stream:
        with pytest.raises(kind, match=text):
            run(query.bind(**values))


def test_on_a_gpu(gpu):
    query = volley.Pipeline(volley.to_gpu(TABLE.select(["n"]))).filter("n > $least")
    assert numbers(volley.to_host(query.bind(least=1).collect())) == [2, 3]
