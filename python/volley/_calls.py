"""The table of functions, by name."""

import json
from dataclasses import dataclass

from . import _native
from ._data import Data
from ._operands import HasSchema, Operand, handle_of


def call(name: str, *operands: Operand | HasSchema) -> Data:
    """Runs the function of that name. Settings, such as a cast's type, follow its operands.

    An aggregate gives one row. An unknown name is a ValueError that suggests the nearest.
    """
    return Data(_native.call(name, tuple(map(handle_of, operands)), 0))


@dataclass(frozen=True)
class FunctionExample:
    """A column is its type and its rows in JSON; anything else is a literal of an expression."""

    operands: list[str]
    want: str
    err: str


@dataclass(frozen=True)
class FunctionInfo:
    """As Go's volley.FunctionInfo. The kind is "row-wise", "aggregate" or "selection"."""

    name: str
    kind: str
    signature: str
    doc: str
    rules: str
    nulls: str
    gpu: bool
    examples: list[FunctionExample]


def functions() -> list[FunctionInfo]:
    """Describes every function, in order of name."""
    return [
        FunctionInfo(**f | {"examples": [FunctionExample(**e) for e in f["examples"]]})
        for f in json.loads(_native.functions())
    ]
