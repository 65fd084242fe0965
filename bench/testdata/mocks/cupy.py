"""The part of CuPy that python/gpu.py uses, on NumPy."""

from types import SimpleNamespace

import numpy

__version__ = "mock"
asarray = asnumpy = numpy.asarray
where = numpy.where
cuda = SimpleNamespace(
    get_current_stream=lambda: SimpleNamespace(synchronize=lambda: None),
    memory=SimpleNamespace(OutOfMemoryError=MemoryError),
)


def get_default_memory_pool() -> SimpleNamespace:
    return SimpleNamespace(free_all_blocks=lambda: None)
