"""Copies host arrays that the engine cannot read where they are."""

import math
from typing import Any

import numpy
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from . import _native

# The modes of Pillow whose arrays hold grey or RGB. Of the others, "I" holds 16-bit grey in 32-bit words.
_PLAIN_PILLOW_MODES = ("L", "RGB", "RGBA", "RGBX", "F", "I;16", "I;16L", "I;16B", "I;16N")


def pillow_array(image: Any) -> NDArray[Any]:
    """The colours of a Pillow image, whatever its mode."""
    if image.mode not in _PLAIN_PILLOW_MODES:
        image = image.convert({"I": "I;16", "La": "LA", "RGBa": "RGBA"}.get(image.mode, "RGB"))
    return numpy.asarray(image.convert("L") if image.mode == "LA" else image)


def host_array(array: Any) -> NDArray[Any] | None:
    """NumPy's view of an array, or None if it is no array on the host."""
    if not hasattr(array, "__array__") and not hasattr(array, "__array_interface__"):
        return None
    try:
        return numpy.asarray(array)
    except (TypeError, RuntimeError):  # this is how PyTorch and CuPy refuse to copy from a GPU
        return None


def readable_copy(frame: Any, format_name: str) -> list[NDArray[Any]] | None:
    """Contiguous planes with the same picture, or None if the frame is not made of host arrays."""
    planes = frame if isinstance(frame, list | tuple) else [frame]
    arrays = [array for array in map(host_array, planes) if array is not None]
    if len(arrays) < len(planes):
        return None
    # A big-endian format describes the bytes, so they stay as they are.
    if format_name.lower().endswith("be"):
        arrays = [array.view(array.dtype.newbyteorder("=")) for array in arrays]
    _native.check_frame([_stand_in_for_copy(array) for array in arrays], format_name)
    return [numpy.ascontiguousarray(array, _readable_dtype(array)) for array in arrays]


def _readable_dtype(array: NDArray[Any]) -> Any:
    return numpy.float32 if array.dtype.kind == "f" and array.dtype.itemsize > 4 else array.dtype.newbyteorder("=")


def _stand_in_for_copy(array: NDArray[Any]) -> NDArray[Any]:
    """It has the copy's shape and strides but no memory, so a huge view is refused before it is copied."""
    sample = numpy.empty(1, _readable_dtype(array))
    strides = [sample.itemsize * math.prod(array.shape[axis + 1 :]) for axis in range(array.ndim)]
    return as_strided(sample, array.shape, strides)
