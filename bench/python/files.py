"""Times queries on files. Each call opens them, and reads only the columns it needs.

The first argument limits the threads.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

os.environ["POLARS_MAX_THREADS"] = sys.argv[1]  # read when Polars is imported

import duckdb
import pandas as pd
import pipelines
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet
from serve import Call, Reply, serve


def is_plain(path: str) -> bool:
    return "mapped" in Path(path).name


def mapped(path: str) -> Any:
    return pa.ipc.open_file(pa.memory_map(path)).read_all()


def pyarrow_call(paths: list[str], sql: str) -> Call:
    if "GROUP BY" in sql:
        raise NotImplementedError("pyarrow races only the mean")
    path, columns = paths[0], ["price"]
    only = pyarrow.csv.ConvertOptions(include_columns=columns)
    readers: dict[str, Call] = {
        ".csv": lambda: pyarrow.csv.read_csv(path, convert_options=only),
        ".parquet": lambda: pyarrow.parquet.read_table(path, columns=columns),
        ".arrow": lambda: pyarrow.feather.read_table(path, columns, memory_map=True),
    }
    read = partial(mapped, path) if is_plain(path) else readers[Path(path).suffix]
    return lambda: {"mean": [pc.mean(read()["price"]).as_py()]}


def polars_call(paths: list[str], sql: str) -> Call:
    scanners = {".csv": pl.scan_csv, ".parquet": pl.scan_parquet, ".arrow": pl.scan_ipc}
    scan: Any = scanners[Path(paths[0]).suffix]
    return lambda: pipelines.in_polars(scan(paths), sql)


def duckdb_call(paths: list[str], sql: str) -> Call:
    """DuckDB itself reads no Arrow file, so pyarrow maps those for it."""
    database, suffix = pipelines.connect(), Path(paths[0]).suffix
    if suffix != ".arrow":
        named = sql.replace("FROM t", "FROM read_" + suffix[1:] + "($paths)")
        return lambda: database.execute(named, {"paths": paths}).to_arrow_table()
    if not is_plain(paths[0]):
        raise NotImplementedError("pyarrow would decompress every column for it")

    def call() -> Any:
        database.register("t", pa.concat_tables(mapped(path) for path in paths))
        return database.execute(sql).to_arrow_table()

    return call


def pandas_call(paths: list[str], sql: str) -> Call:
    if Path(paths[0]).suffix != ".csv":
        raise NotImplementedError("pandas reads this format through pyarrow")
    return lambda: {"mean": [pd.read_csv(paths[0], usecols=["price"])["price"].mean()]}


class Server(pipelines.Server):
    PEERS: ClassVar[dict[str, Callable[[Any, str], Call]]] = {
        "pyarrow": pyarrow_call,
        "polars": polars_call,
        "duckdb": duckdb_call,
        "pandas": pandas_call,
    }

    def versions(self) -> Reply:
        return {"versions": {m.__name__: m.__version__ for m in (pa, pl, duckdb, pd)}}

    def read(self, source: Any) -> Any:
        return source


if __name__ == "__main__":
    pa.set_cpu_count(int(sys.argv[1]))
    serve(Server(), (NotImplementedError,))
