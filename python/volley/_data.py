"""Data coming in and going out, by Arrow's PyCapsule protocol and DLPack."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native

if TYPE_CHECKING:
    from ._native import Handle

_CPU = 1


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


class HasSchema(Protocol):
    def __arrow_c_schema__(self) -> Any: ...


Source: TypeAlias = (
    _HasArray | _HasStream | _HasDeviceArray | _HasDeviceStream | _HasTensor
)
Operand: TypeAlias = Source | bool | int | float | str | bytes


def handle_of(source: Any) -> Handle:
    """Shares the memory of any source. Device interfaces come first, since the others may copy."""
    if isinstance(source, Stream):
        return source._handle
    kind = type(
        source
    )  # some dataframes take any attribute of an instance for a column's name
    if hasattr(kind, "__arrow_c_device_array__"):
        return _native.import_capsules(*source.__arrow_c_device_array__())
    if hasattr(kind, "__arrow_c_device_stream__"):
        return _native.import_capsules(source.__arrow_c_device_stream__())
    if hasattr(kind, "__arrow_c_stream__"):
        return _native.import_capsules(source.__arrow_c_stream__())
    if hasattr(kind, "__arrow_c_array__"):
        return _native.import_capsules(*source.__arrow_c_array__())
    if not hasattr(kind, "__dlpack__"):
        raise TypeError(
            f"volley: a {kind.__name__} speaks neither Arrow's PyCapsule protocol nor DLPack"
        )
    if hasattr(kind, "mask"):
        raise TypeError(
            "volley: DLPack would drop this array's mask; convert it with pyarrow.array"
        )
    try:
        capsule = source.__dlpack__(max_version=(1, 1))
    except TypeError:  # a producer from before DLPack 1
        capsule = source.__dlpack__()
    return _native.import_capsules(capsule)


def operand_of(operand: Operand) -> Handle:
    return (
        _native.literal(operand)
        if isinstance(operand, (int, float, str, bytes))
        else handle_of(operand)
    )


def _refuse_unknown(options: dict[str, object]) -> None:
    if unknown := [name for name, value in options.items() if value is not None]:
        raise NotImplementedError(f"volley: unknown options: {', '.join(unknown)}")


class Stream:
    """Rows that are computed as they are read, once. A requested schema is ignored, as the protocol allows."""

    __slots__ = ("_handle",)

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def __arrow_c_schema__(self) -> object:
        return _native.export_capsule(self._handle, "arrow_schema")

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.export_capsule(self._handle, "arrow_array_stream")

    def __arrow_c_device_stream__(
        self, requested_schema: object = None, **options: object
    ) -> object:
        _refuse_unknown(options)
        return _native.export_capsule(self._handle, "arrow_device_array_stream")

    def __repr__(self) -> str:
        dtype, rows, device, number = _native.describe(self._handle)
        place = "the host" if device == _CPU else f"GPU {number}"
        return f"<volley.{type(self).__name__}: {rows if rows >= 0 else 'some'} rows of {dtype}, on {place}>"


class Data(Stream):
    """An immutable column or table, on the host or a GPU. Any number of consumers may share it."""

    __slots__ = ()

    def __len__(self) -> int:
        return _native.describe(self._handle)[1]

    def __bool__(self) -> bool:
        raise TypeError("volley: data has no truth value; use item(), or len()")

    def item(self) -> int | float | bool | None:
        """Returns the only row of a column of numbers or booleans, such as an aggregate."""
        return _native.item(*self.__arrow_c_array__())

    def __arrow_c_array__(
        self, requested_schema: object = None
    ) -> tuple[object, object]:
        return self.__arrow_c_schema__(), _native.export_capsule(
            self._handle, "arrow_array"
        )

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **options: object
    ) -> tuple[object, object]:
        _refuse_unknown(options)
        return self.__arrow_c_schema__(), _native.export_capsule(
            self._handle, "arrow_device_array"
        )

    def __dlpack_device__(self) -> tuple[int, int]:
        return _native.describe(self._handle)[2:]

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Device memory is completely written when this returns, so any stream may read it."""
        device = self.__dlpack_device__()
        if copy or dl_device not in (None, device):
            raise BufferError(
                "volley: DLPack shares the data where it is; copy the tensor afterwards, or use to_host or to_gpu first"
            )
        if max_version and max_version[0] >= 1:
            return _native.export_capsule(self._handle, "dltensor_versioned")
        if device[0] == _CPU:
            raise BufferError(
                "volley: the data is read-only, which a consumer from before DLPack 1 cannot be told"
            )
        return _native.export_capsule(self._handle, "dltensor")
