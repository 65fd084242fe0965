"""Times queries in Polars' streaming engine and in DuckDB, each on its own tables.

Tables travel as Arrow IPC files. The first argument limits the threads.
"""

import os
import sys
from collections.abc import Callable
from typing import Any, ClassVar

os.environ["POLARS_MAX_THREADS"] = sys.argv[1]  # read when Polars is imported

import duckdb
import polars as pl
import pyarrow as pa
from serve import Call, Reply, nanoseconds, serve


def in_polars(frame: Any, sql: str) -> Any:
    query = pl.SQLContext(t=frame).execute(sql, eager=False)
    return query.collect(engine="streaming")


def polars_call(table: Any, sql: str) -> Call:
    frame = pl.DataFrame(table).lazy()
    return lambda: in_polars(frame, sql)


def connect() -> Any:
    database = duckdb.connect(config={"threads": int(sys.argv[1])})
    database.execute("SET enable_progress_bar = false")
    return database


def duckdb_call(table: Any, sql: str) -> Call:
    database = connect()
    database.from_arrow(table).create("t")
    return lambda: database.execute(sql).to_arrow_table()


class Server:
    PEERS: ClassVar[dict[str, Callable[[Any, str], Call]]] = {
        "polars": polars_call,
        "duckdb": duckdb_call,
    }

    def __init__(self) -> None:
        self.table: Any = None
        self.sql = ""
        self.calls: dict[str, Call] = {}

    def versions(self) -> Reply:
        return {"versions": {"polars": pl.__version__, "duckdb": duckdb.__version__}}

    def read(self, source: Any) -> Any:
        with pa.OSFile(source) as file:
            return pa.ipc.open_file(file).read_all()

    def load(self, op: str, source: Any, sql: str) -> Reply:
        self.calls.clear()
        self.table = None
        self.table, self.sql = self.read(source), sql
        return {}

    def prepare(self, peer: str, answer: str) -> Reply:
        self.calls[peer] = self.PEERS[peer](self.table, self.sql)
        rows = pa.table(self.calls[peer]()).to_struct_array().combine_chunks()
        batch = pa.record_batch([rows], names=["answer"])
        with pa.ipc.new_file(answer, batch.schema) as writer:
            writer.write_batch(batch)
        return {}

    def time(self, peer: str, calls: int) -> Reply:
        return {"total": nanoseconds(self.calls[peer], calls)}


if __name__ == "__main__":
    serve(Server(), ())
