"""The protocol with the Go harness: one line of JSON in, one line of JSON out."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

Call = Callable[[], Any]
Reply = dict[str, Any]


def nanoseconds(call: Call, calls: int) -> int:
    start = time.perf_counter_ns()
    for _ in range(calls):
        call()
    return time.perf_counter_ns() - start


def serve(server: object, refusals: tuple[type[Exception], ...]) -> None:
    """Calls the method that each request names. A refusal sits one case out."""
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = getattr(server, request.pop("do"))(**request)
        except refusals as error:
            reply = {"error": str(error)}
        print(json.dumps(reply), flush=True)
