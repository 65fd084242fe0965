"""Times queries in Polars' streaming engine and in DuckDB, each on its own tables.

Tables travel as Arrow IPC files. The first argument limits the threads.
"""

import os
import sys
from typing import Any

os.environ["POLARS_MAX_THREADS"] = sys.argv[1]  # read when Polars is imported

import duckdb
import polars as pl
import pyarrow as pa
from serve import Call, Reply, nanoseconds, serve


def polars_call(table: Any, sql: str) -> Call:
    context = pl.SQLContext(t=pl.DataFrame(table).lazy())
    return lambda: context.execute(sql, eager=False).collect(engine="streaming")


def duckdb_call(table: Any, sql: str) -> Call:
    database = duckdb.connect(config={"threads": int(sys.argv[1])})
    database.execute("SET enable_progress_bar = false")
    database.from_arrow(table).create("t")
    return lambda: database.execute(sql).to_arrow_table()


class Server:
    def __init__(self) -> None:
        self.table: Any = None
        self.sql = ""
        self.calls: dict[str, Call] = {}

    def versions(self) -> Reply:
        return {"versions": {"polars": pl.__version__, "duckdb": duckdb.__version__}}

    def load(self, op: str, table: str, sql: str) -> Reply:
        self.calls.clear()
        self.table = None
        with pa.OSFile(table) as file:
            self.table, self.sql = pa.ipc.open_file(file).read_all(), sql
        return {}

    def prepare(self, peer: str, answer: str) -> Reply:
        make_call = {"polars": polars_call, "duckdb": duckdb_call}[peer]
        self.calls[peer] = make_call(self.table, self.sql)
        rows = pa.table(self.calls[peer]()).to_struct_array().combine_chunks()
        batch = pa.record_batch([rows], names=["answer"])
        with pa.ipc.new_file(answer, batch.schema) as writer:
            writer.write_batch(batch)
        return {}

    def time(self, peer: str, calls: int) -> Reply:
        return {"total": nanoseconds(self.calls[peer], calls)}


if __name__ == "__main__":
    serve(Server(), ())
