"""The part of PyTorch that python/gpu.py uses, on NumPy."""

from types import SimpleNamespace
from typing import Any, Self

import numpy as np

__version__ = "mock"
int32, float64, where = np.int32, np.float64, np.where
cuda = SimpleNamespace(
    synchronize=lambda: None, empty_cache=lambda: None, OutOfMemoryError=MemoryError
)


class Tensor(np.ndarray):
    def cuda(self) -> Self:
        return self

    cpu = cuda

    def numpy(self) -> Any:
        return np.asarray(self)

    def to(self, dtype: Any) -> Any:
        return self.astype(dtype)

    def index_select(self, axis: int, indices: Any) -> Any:
        return self.take(indices, axis)

    def new_zeros(self, size: int) -> Any:
        return np.zeros_like(self, shape=size)

    def index_add_(self, _axis: int, indices: Any, values: Any) -> Self:
        np.add.at(self, indices, values)
        return self


def from_numpy(values: Any) -> Tensor:
    return values.view(Tensor)


def unique(values: Tensor, return_inverse: bool) -> list[Tensor]:
    parts = np.unique(values.numpy(), return_inverse=return_inverse)
    return [from_numpy(part) for part in parts]
