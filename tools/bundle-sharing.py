"""A step of the hardware bundle: a result on the GPU reaches PyTorch and CuPy at its own address."""

import ctypes

import cupy
import torch
import volley


def address_in_arrow(data: volley.Data) -> int:
    """Reads buffers[1] of the ArrowDeviceArray, whose sixth word is that list."""
    _, capsule = data.__arrow_c_device_array__()
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    buffers = (ctypes.c_size_t * 6).from_address(
        pointer_of(capsule, b"arrow_device_array")
    )[5]
    return int((ctypes.c_size_t * 2).from_address(buffers)[1])


numbers = torch.arange(1 << 22, device="cuda")
result = volley.cast(volley.filter(numbers, volley.greater(numbers, 1000)), "float32")
in_torch, in_cupy, want = (
    torch.from_dlpack(result),
    cupy.from_dlpack(result),
    numbers[numbers > 1000].float(),
)
addresses = {
    "Volley": address_in_arrow(result),
    "PyTorch": in_torch.data_ptr(),
    "CuPy": in_cupy.data.ptr,
}
print(*(f"{name} sees {address:#x}" for name, address in addresses.items()), sep="\n")
if (
    len(set(addresses.values())) != 1
    or not torch.equal(in_torch, want)
    or not cupy.array_equal(in_cupy, cupy.from_dlpack(want))
):
    raise SystemExit("the addresses or the values differ")
