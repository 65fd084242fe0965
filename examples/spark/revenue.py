"""Spreads a Volley pipeline over Spark's partitions, and checks the answer against Spark's own."""

from collections.abc import Iterable, Iterator
from itertools import chain

import pyarrow as pa
import volley
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def aggregate_partition(
    partition: Iterable[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    """Gives a partition's partial aggregates as one row of bytes, since Spark lacks some of their types."""
    batches = iter(partition)
    if (first := next(batches, None)) is None:
        return
    orders = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
    aggregates = (
        "revenue: sum(price * quantity)",
        "typical: mean(price)",
        "orders: count()",
    )
    partial = pa.table(
        volley.Pipeline(orders)
        .filter("quantity > 1")
        .group_by("region")
        .aggregate(*aggregates)
        .partial()
        .collect()
    )
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, partial.schema) as writer:
        writer.write_table(partial)
    yield pa.record_batch({"partial": [sink.getvalue().to_pybytes()]})


def revenue_by_region(orders: DataFrame) -> pa.Table:
    parts = orders.mapInArrow(aggregate_partition, "partial binary").collect()
    partials = pa.concat_tables(
        pa.ipc.open_stream(part.partial).read_all() for part in parts
    )
    return pa.table(volley.Pipeline(partials).merge().collect())


def main() -> None:
    spark = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .getOrCreate()
    )
    columns = (
        "concat('region ', id % 5) AS region",
        "double(id % 97) / 4 AS price",
        "nullif(id % 7, 3) AS quantity",
    )
    orders = spark.range(1_000_000, numPartitions=8).selectExpr(*columns)
    own = (
        orders.where("quantity > 1")
        .groupBy("region")
        .agg(F.expr("sum(price * quantity)"), F.mean("price"), F.count("*"))
    )

    got = sorted(tuple(row.values()) for row in revenue_by_region(orders).to_pylist())
    want = sorted(tuple(row) for row in own.collect())
    if got != want or len(got) != 5:
        raise SystemExit(f"Volley gives {got}, and Spark {want}")
    print("Volley and Spark agree:", *got, sep="\n")


if __name__ == "__main__":
    main()
