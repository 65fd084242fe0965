"""Times the Python package against pyarrow, each called as a user would: python bindings.py"""

import statistics
import timeit
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import volley

Call = Callable[[], object]


def back_in_pyarrow(function: Callable[..., volley.Data], *arguments: object) -> Call:
    return lambda: pa.array(function(*arguments))


def cases(rows: int) -> Iterator[tuple[str, str, Call, Call]]:
    random = np.random.default_rng(1)
    for source, target in (
        ("int32", "int64"),
        ("int64", "int32"),
        ("int64", "float64"),
        ("float64", "float32"),
    ):
        for nulls in 0, 0.1:
            values = pa.array(
                random.integers(0, 1000, rows).astype(source),
                mask=random.random(rows) < nulls if nulls else None,
            )
            name, to = f"{source} nulls={nulls:.0%}", pa.type_for_alias(target)
            yield (
                "cast",
                f"{name} to {target}",
                back_in_pyarrow(volley.cast, values, to),
                partial(pc.cast, values, to),
            )
            if target == "float64":
                continue
            for keep in 0.01, 0.5, 0.99:
                mask = pa.array(random.random(rows) < keep)
                yield (
                    "filter",
                    f"{name} keep={keep:.0%}",
                    back_in_pyarrow(volley.filter, values, mask),
                    partial(pc.filter, values, mask),
                )
            indices = pa.array(random.integers(0, rows, rows))
            yield (
                "take",
                name,
                back_in_pyarrow(volley.take, values, indices),
                partial(pc.take, values, indices),
            )


def race(ours: Call, theirs: Call, calls: int) -> tuple[float, float]:
    """Returns each one's median microseconds, from alternating turns."""
    if ours() != theirs():
        raise SystemExit("the answers differ")
    first, second = zip(
        *(
            [timeit.timeit(call, number=calls) * 1e6 / calls for call in (ours, theirs)]
            for _ in range(9)
        )
    )
    return statistics.median(first), statistics.median(second)


def main() -> None:
    print(
        f"slowest call on 8 rows, from pyarrow and back: {max(race(ours, theirs, 500)[0] for _, _, ours, theirs in cases(8)):.1f} us"
    )
    speedups: dict[str, list[float]] = {}
    for operation, name, *calls in cases(1_000_000):
        ours, theirs = race(calls[0], calls[1], 5)
        speedups.setdefault(operation, []).append(theirs / ours)
        print(
            f"{operation:7}{name:32} volley {ours:7.0f} us  pyarrow {theirs:7.0f} us  {theirs / ours:5.2f}x"
        )
    means = {
        operation: statistics.geometric_mean(ratios)
        for operation, ratios in speedups.items()
    }
    print(
        *(f"{operation} {mean:.2f}x," for operation, mean in means.items()),
        f"together {statistics.geometric_mean(means.values()):.2f}x",
    )


if __name__ == "__main__":
    main()
