"""Checks the arguments of a mapper, and writes its properties as the engine reads them."""

import numbers
import operator
import os
from collections.abc import Sequence
from typing import Any

import numpy

from . import _native

SAMPLE_BITS = {"uint8": 8, "uint16": 16, "float16": 16, "float32": 32}
# The element takes these as one flat list, where a program has a matrix or a single gain.
_FLAT_LISTS = ("lens_matrix", "lens_distortion", "color_matrix", "vignetting")
_MOST_NESTING = 2


def property_text(name: str, value: Any) -> bytes:
    """The value as gst-launch-1.0 writes it."""
    if value is None:
        return b""
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    if name in _FLAT_LISTS:
        value = numpy.ravel(value)
    return _numbers_text(name, value, _MOST_NESTING).encode()


def portable_text(name: bytes, text: bytes) -> bytes:
    """The same value, in a form that does not depend on the working directory."""
    is_relative_path = name in (b"lut_file", b"lut-file") and text and not os.path.isabs(text)
    return os.path.join(os.getcwdb(), text) if is_relative_path else text


def _numbers_text(name: str, value: Any, nesting: int) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    if isinstance(value, list | tuple) and nesting > 0:
        return "<" + ",".join(_numbers_text(name, item, nesting - 1) for item in value) + ">"
    raise TypeError(f"{name} cannot be set from the type {type(value).__name__}")


def checked_size(size: Sequence[int | None] | None) -> tuple[int, int]:
    """The width and the height, with 0 for a side that follows the picture."""
    if size is None:
        return 0, 0
    try:
        width, height = (None if side is None else operator.index(side) for side in size)
    except (TypeError, ValueError):
        raise TypeError(f"size must be (width, height) in whole pixels, not {size!r}") from None
    if any(side is not None and not 1 <= side <= _native.MAX_SIDE_PIXELS for side in (width, height)):
        raise ValueError(f"size is {size!r}, but a side must be 1 to {_native.MAX_SIDE_PIXELS} pixels")
    return width or 0, height or 0


def checked_dtype(dtype: object) -> str:
    """Takes a name, or a type of NumPy or PyTorch."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    if name not in SAMPLE_BITS:
        raise ValueError(f"dtype must be uint8, uint16, float16 or float32, not {dtype!r}")
    return name


def channel_values(name: str, values: Any, default: float) -> list[float]:
    """One number for each of red, green and blue."""
    try:
        plain = values.tolist() if hasattr(values, "tolist") else values
        flat = numpy.array(default if plain is None else plain, dtype=float).ravel()
        return [float(value) for value in numpy.broadcast_to(flat, 3)]
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be one number or three, not {values!r}") from None
