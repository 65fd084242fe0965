"""Volley's operations, on anything that speaks Arrow's PyCapsule protocol or DLPack.

Nothing is copied on the way in or out, and calls release the GIL. Each function means what its
namesake in Go does. A wrong value is a ValueError, a bad index an IndexError, a wrong type a TypeError.
"""

from collections.abc import Iterable
from typing import Any

from . import _native
from ._calls import FunctionExample as FunctionExample
from ._calls import FunctionInfo as FunctionInfo
from ._calls import call as call
from ._calls import functions as functions
from ._data import Data as Data
from ._data import Stream as Stream
from ._functions import *
from ._operands import HasSchema, handle_of, is_column_of_members, type_of
from ._operands import Literal as Literal
from ._operands import Operand as Operand
from ._operands import Source as Source
from ._pipeline import Pipeline as Pipeline

_ALLOW_ROUNDING, _NULL_ON_ERROR = 2, 4


def filter(data: Source, mask: Source, *, keep_nulls: bool = False) -> Data:
    """Returns the rows of a column or table where the mask is true."""
    return call("filter", data, mask, *["keep_nulls"] * keep_nulls)


def take(data: Source, indices: Source) -> Data:
    """Returns the rows of a column or table at the indices."""
    return call("take", data, indices)


def cast(
    column: Source,
    to: str | HasSchema,
    *,
    allow_rounding: bool = False,
    null_on_error: bool = False,
) -> Data:
    """Converts to an Arrow type, or to one that is named as "float32" is. It fails if a value would change."""
    target = handle_of(to) if isinstance(to, str) else type_of(to)
    flags = _ALLOW_ROUNDING * allow_rounding | _NULL_ON_ERROR * null_on_error
    return Data(_native.call("cast", (handle_of(column), target), flags))


def is_in(column: Source, values: Iterable[Literal] | Source) -> Data:
    """Returns whether each row equals any of some literals, or any row of another column."""
    if isinstance(values, (str, bytes)):
        raise TypeError("volley: is_in takes a collection of values, not one text")
    members: Any = [values] if is_column_of_members(values) else values
    return call("is_in", column, *members)


def to_gpu(data: Source) -> Data:
    """Copies to the first GPU. Operations on the result run there, and their results stay there."""
    return call("to_gpu", data)


def to_host(data: Source) -> Data:
    return call("to_host", data)
