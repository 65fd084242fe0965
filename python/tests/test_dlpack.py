"""Who shares a tensor's memory, and who gets a copy."""

import ctypes
import sys

import numpy as np
import pyarrow as pa
import pytest
import volley


class Exported:
    """Hands on a capsule that has been made already."""

    def __init__(self, capsule):
        self.capsule = capsule

    def __dlpack__(self, **options):
        return self.capsule


def as_pytorch_asks(data, **options):
    """Calls from a module of PyTorch's name, as its from_dlpack does."""
    scope = {"__name__": "torch.utils.dlpack", "data": data, "options": options}
    return Exported(eval("data.__dlpack__(max_version=(1, 0), **options)", scope))


@pytest.mark.parametrize(
    "source", [pa.array([None, 1, 2])[1:], pa.chunked_array([[1], [2]])]
)
def test_a_copy_is_the_consumers_own(source):
    data = volley.to_host(source)
    for copy in np.from_dlpack(data, copy=True), np.from_dlpack(as_pytorch_asks(data)):
        assert copy.tolist() == [1, 2]
        copy[0] = 9
        assert pa.array(data).to_pylist() == [1, 2]


def test_a_copy_keeps_its_shape():
    for images in np.arange(12.0).reshape(2, 3, 2), np.empty((0, 2)):
        assert np.array_equal(np.from_dlpack(volley.to_host(images), copy=True), images)


def test_copy_false_shares_or_fails():
    numbers = np.arange(3)
    data = volley.to_host(pa.chunked_array([numbers[:0], numbers]))
    assert np.shares_memory(np.from_dlpack(data, copy=False), numbers)
    assert np.shares_memory(np.from_dlpack(as_pytorch_asks(data, copy=False)), numbers)
    with pytest.raises(BufferError, match="2 chunks"):
        np.from_dlpack(volley.to_host(pa.chunked_array([[1], [2]])), copy=False)


@pytest.mark.usefixtures("gpu")
def test_copies_on_a_gpu(monkeypatch):
    def address(exported):
        contents = ctypes.pythonapi.PyCapsule_GetPointer
        contents.restype = ctypes.POINTER(ctypes.c_uint64)
        return contents(ctypes.py_object(exported.capsule), b"dltensor_versioned")[4]

    def asked(**options):
        return Exported(data.__dlpack__(max_version=(1, 0), **options))

    data = volley.to_gpu(np.arange(5))
    shared = address(asked())
    assert address(asked(copy=False)) == shared
    copies = [asked(copy=True), as_pytorch_asks(data)]
    monkeypatch.setitem(sys.modules, "cupy", sys)
    for copy in *copies, asked():
        assert address(copy) != shared
        assert volley.sum(copy).item() == 10

    assert np.from_dlpack(data, device="cpu").tolist() == [0, 1, 2, 3, 4]
    with pytest.raises(BufferError, match="to_host"):
        np.from_dlpack(data, device="cpu", copy=False)
