"""Copies host arrays that the engine cannot read where they are."""

from typing import Any

import numpy
from numpy.typing import NDArray


def readable_copy(frame: Any, format_name: str) -> list[NDArray[Any]] | None:
    """Contiguous planes with the same picture, or None if the frame is not made of host arrays."""
    planes = frame if isinstance(frame, list | tuple) else [frame]
    if not all(hasattr(plane, "__array__") or hasattr(plane, "__array_interface__") for plane in planes):
        return None
    try:
        return [_readable(numpy.asarray(plane), format_name.lower().endswith("be")) for plane in planes]
    except (TypeError, RuntimeError):  # this is how PyTorch and CuPy refuse to copy from a GPU
        return None


def _readable(array: NDArray[Any], is_big_endian_format: bool) -> NDArray[Any]:
    if array.dtype.kind == "f" and array.dtype.itemsize > 4:
        return numpy.ascontiguousarray(array, numpy.float32)
    native = array.dtype.newbyteorder("=")
    # A big-endian format describes the bytes, so they stay as they are.
    return numpy.ascontiguousarray(array.view(native) if is_big_endian_format else array, native)
