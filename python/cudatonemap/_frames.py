"""Turns a frame and the arguments that describe it into what the native code takes."""

import functools
import math
from typing import Any, NamedTuple, SupportsFloat

from . import _host_arrays, _pyav


class Tags(NamedTuple):
    format: str
    colorimetry: str
    chroma_site: str
    seconds: float
    orientation: int
    interlaced: bool
    pixel_aspect: float
    dolby_rpu: bytes


def describe(
    frame: object,
    format: str | None = None,
    colorimetry: str | None = None,
    time: SupportsFloat | None = None,
    chroma_site: str | None = None,
    interlaced: bool | None = None,
    dolby_rpu: bytes | None = None,
    pixel_aspect: SupportsFloat | None = None,
) -> tuple[object, Tags]:
    """The frame as arrays or as a RawFrame, and its tags. The arguments override those of a PyAV frame."""
    orientation = 0
    frame_type: type = type(frame)
    library = _library_of(frame_type)
    if library == "PIL" and format is None:
        frame = _host_arrays.pillow_array(frame)
    elif library == "av":
        decoded = _pyav.read_frame(frame)
        if format is not None:
            raise ValueError("A PyAV frame has its own format, so none may be given")
        frame, format, orientation = decoded.planes, decoded.format, decoded.orientation
        colorimetry = colorimetry or decoded.colorimetry
        chroma_site = chroma_site or decoded.chroma_site
        time = decoded.time if time is None else time
        interlaced = decoded.interlaced if interlaced is None else interlaced
        dolby_rpu = decoded.dolby_rpu if dolby_rpu is None else dolby_rpu
    return frame, Tags(
        "" if format is None else _text("format", format),
        "" if colorimetry is None else _text("colorimetry", colorimetry),
        "" if chroma_site is None else _text("chroma_site", chroma_site),
        math.nan if time is None else _number("time", time),
        orientation,
        interlaced is not None and bool(interlaced),
        0.0 if pixel_aspect is None else _number("pixel_aspect", pixel_aspect),
        b"" if dolby_rpu is None else _rpu_bytes(dolby_rpu),
    )


@functools.cache
def _library_of(frame_type: type) -> str | None:
    """Neither library is imported, as the package does not need them."""
    bases = {(base.__module__, base.__name__) for base in frame_type.__mro__}
    return "PIL" if ("PIL.Image", "Image") in bases else "av" if ("av.video.frame", "VideoFrame") in bases else None


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {value!r}")
    return value


def _number(name: str, value: SupportsFloat) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a number, not {value!r}") from None


def _rpu_bytes(dolby_rpu: Any) -> bytes:
    try:
        return memoryview(dolby_rpu).tobytes()
    except TypeError:
        raise TypeError(f"dolby_rpu must be bytes, not of type {type(dolby_rpu).__name__}") from None
