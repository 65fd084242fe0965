"""Data and literals coming in. How a type comes in is worked out once."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _literals, _native, _numpy
from ._data import Stream

if TYPE_CHECKING:
    from ._native import Handle

    _Importer: TypeAlias = Callable[[Any], Handle]


class _HasArray(Protocol):
    def __arrow_c_array__(self) -> Any: ...


class _HasStream(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


class _HasDeviceArray(Protocol):
    def __arrow_c_device_array__(self) -> Any: ...


class _HasDeviceStream(Protocol):
    def __arrow_c_device_stream__(self) -> Any: ...


class _HasTensor(Protocol):
    def __dlpack__(self) -> Any: ...


class _ArrowScalar(Protocol):
    def as_py(self) -> Any: ...


class _NumpyScalar(Protocol):
    def item(self) -> Any: ...


class HasSchema(Protocol):
    def __arrow_c_schema__(self) -> Any: ...


Source: TypeAlias = (
    _HasArray | _HasStream | _HasDeviceArray | _HasDeviceStream | _HasTensor
)
Literal: TypeAlias = (
    float
    | str
    | bytes
    | Decimal
    | date
    | time
    | timedelta
    | _ArrowScalar
    | _NumpyScalar
    | None
)
Operand: TypeAlias = Source | Literal


def type_of(source: HasSchema) -> Handle:
    """Makes a setting of an Arrow type."""
    return _native.type(source.__arrow_c_schema__())


def _of_tensor(source: Any) -> Handle:
    try:
        capsule = source.__dlpack__(max_version=(1, 1))
    except TypeError:  # a producer from before DLPack 1
        capsule = source.__dlpack__()
    return _native.import_capsules(capsule)


def _of_ndarray(array: Any) -> Handle:
    try:  # asking first whether DLPack can share it would slow small calls
        return _of_tensor(array)
    except (BufferError, TypeError, ValueError):
        pass
    if array.ndim > 1:
        return _of_tensor(_numpy.row_major(array))
    return _of_vector(array)


def _of_vector(array: Any) -> Handle:
    return _numpy.column_of(array) if array.ndim else _literals.of_numpy(array)


def _of_masked_array(array: Any) -> Handle:
    if array.ndim <= 1:
        return _of_vector(array)
    if array.mask.any():
        raise TypeError(
            "volley: a tensor would lose this array's mask; fill the array first"
        )
    return _of_ndarray(array.data)


# By package and name, so that none of them has to be imported.
_IMPORTERS: dict[tuple[str, str], _Importer] = {
    ("builtins", "int"): _literals.of_integer,
    ("builtins", "float"): _native.literal,
    ("builtins", "str"): _native.literal,
    ("builtins", "bytes"): _native.literal,
    ("builtins", "bytearray"): lambda value: _native.literal(bytes(value)),
    ("builtins", "NoneType"): _literals.null,
    ("decimal", "Decimal"): _literals.of_decimal,
    ("datetime", "date"): _literals.of_date,
    ("datetime", "datetime"): _literals.of_datetime,
    ("datetime", "time"): _literals.of_time,
    ("datetime", "timedelta"): _literals.of_timedelta,
    ("numpy", "float64"): _native.literal,  # it is a float
    ("numpy", "generic"): _literals.of_numpy,
    ("numpy", "ndarray"): _of_ndarray,
    ("numpy", "MaskedArray"): _of_masked_array,
    ("pandas", "Timestamp"): _literals.of_pandas_time,
    ("pandas", "Timedelta"): _literals.of_pandas_time,
    ("pandas", "NaTType"): _literals.null,
    ("pandas", "NAType"): _literals.null,
    ("pyarrow", "Scalar"): _literals.of_pyarrow,
}


def _package_of(kind: type) -> str:
    return kind.__module__.partition(".")[0]


def _arrow_importer(kind: type) -> _Importer | None:
    """Device interfaces come first, since the others may copy."""
    if issubclass(kind, Stream):
        return lambda source: source._handle
    if hasattr(kind, "__arrow_c_device_array__"):
        return lambda source: _native.import_capsules(
            *source.__arrow_c_device_array__()
        )
    if hasattr(kind, "__arrow_c_device_stream__"):
        return lambda source: _native.import_capsules(
            source.__arrow_c_device_stream__()
        )
    if hasattr(kind, "__arrow_c_stream__"):
        is_in_memory = hasattr(kind, "__len__") and _package_of(kind) in (
            "pandas",
            "polars",
            "pyarrow",
        )
        take = _native.import_chunks if is_in_memory else _native.import_capsules
        return lambda source: take(source.__arrow_c_stream__())
    if hasattr(kind, "__arrow_c_array__"):
        return lambda source: _native.import_capsules(*source.__arrow_c_array__())
    return None


@lru_cache
def _importer_of(kind: type) -> _Importer:
    """It asks the type, since some dataframes take any attribute of an instance for a column's name."""
    if importer := _arrow_importer(kind):
        return importer
    ancestry = [(_package_of(base), base.__name__) for base in kind.__mro__]
    known = next((name for name in ancestry if name in _IMPORTERS), None)
    if hasattr(kind, "mask") and known != ("numpy", "MaskedArray"):
        raise TypeError(
            f"volley: the mask of a {kind.__name__} would be lost; convert it with pyarrow.array"
        )
    if known:
        return _IMPORTERS[known]
    if hasattr(kind, "__dlpack__"):
        return _of_tensor
    if hasattr(kind, "__arrow_c_schema__"):
        return type_of
    raise TypeError(
        f"volley: a {kind.__name__} is no literal, and speaks neither Arrow's PyCapsule protocol nor DLPack"
    )


def handle_of(operand: object) -> Handle:
    """Shares the memory of a source, or makes a literal."""
    kind: type = type(operand)
    return _importer_of(kind)(operand)


def is_column_of_members(values: Any) -> bool:
    """Says whether is_in can take a collection whole. Else it takes each value as a literal.

    Floats are literals, so that 0.1 finds the 0.1 of a float32 or a decimal column.
    """
    kind = type(values)
    if _package_of(kind) == "numpy":
        dtype = values.dtype
        return bool(values.ndim == 1 and dtype != "f8" and _numpy.has_arrow_type(dtype))
    if _package_of(kind) == "polars":
        return str(getattr(values, "dtype", None)) != "Float64"
    if _package_of(kind) == "pandas":  # its objects may be of several types
        return False
    return _arrow_importer(kind) is not None or hasattr(kind, "__dlpack__")


def parameter_of(value: Any) -> Handle:
    """Makes a literal, or takes a collection as is_in does."""
    is_literal = (
        isinstance(value, (str, bytes, bytearray))
        or not isinstance(value, Iterable)
        or hasattr(type(value), "as_py")  # pyarrow's nested scalars are iterable,
        or getattr(value, "ndim", None) == 0  # and so is the type of any NumPy array
    )
    if is_literal or is_column_of_members(value):
        return handle_of(value)
    return _native.list(tuple(map(handle_of, value)))
