"""Reads the planes, the tags, the time and the rotation of a PyAV frame."""

import contextlib
import math
import struct
from typing import Any, NamedTuple

from . import _native

_RANGE_FIELDS = {1: ":0", 2: ":1"}  # from FFmpeg's AVColorRange to H.273's full-range flag
_CHROMA_SITES = {2: "center", 3: "topleft", 4: "top"}  # of FFmpeg's AVChromaLocation
# By the signs of a display matrix's entries a, b, c and d, which take (x, y) to (ax + cy, bx + dy). The values are
# those of CudaTonemapOrientation.
_ORIENTATIONS = {
    (0, 1, -1, 0): 1,
    (-1, 0, 0, -1): 2,
    (0, -1, 1, 0): 3,
    (-1, 0, 0, 1): 4,
    (1, 0, 0, -1): 5,
    (0, 1, 1, 0): 6,
    (0, -1, -1, 0): 7,
}


class DecodedFrame(NamedTuple):
    planes: _native.RawFrame
    format: str
    colorimetry: str
    chroma_site: str
    time: float
    orientation: int
    interlaced: bool
    dolby_rpu: bytes


def read_frame(frame: Any) -> DecodedFrame:
    if not hasattr(frame, "color_trc"):
        raise TypeError("PyAV 17 or later is needed, as older versions do not give a frame's colour tags")
    side_data = side_data_of(frame)
    # The planes go by their addresses, because PyAV 19.1 fails to export those on a GPU by DLPack.
    on_device = frame.format.name == "cuda"
    pixels, name = (frame, frame.sw_format.name) if on_device else _with_known_format(frame)
    planes = pixels.planes
    addresses, strides_bytes = [plane.buffer_ptr for plane in planes], [plane.line_size for plane in planes]
    return DecodedFrame(
        _native.RawFrame(pixels.width, pixels.height, addresses, strides_bytes, pixels, on_device),
        name,
        _colorimetry(frame, pixels),
        _CHROMA_SITES.get(getattr(frame, "chroma_location", 0), "center" if name.startswith("yuvj") else "left"),
        math.nan if frame.time is None else frame.time,
        _orientation(side_data),
        bool(frame.interlaced_frame),
        bytes(side_data.get("DOVI_RPU_BUFFER", b"")),
    )


def side_data_of(frame: Any) -> Any:
    # frame.side_data would tie the frame into a cycle, and so keep its memory until the next garbage collection.
    from av.sidedata.sidedata import SideDataContainer

    side_data: Any = SideDataContainer.__new__(SideDataContainer)
    # Before 18.1, PyAV stops at a kind that it cannot name, such as EXIF. FFmpeg adds the display matrix before that.
    with contextlib.suppress(ValueError):
        side_data.__init__(frame)
    return side_data


def _with_known_format(frame: Any) -> tuple[Any, str]:
    """The output has no alpha, so a last plane of it can be left out. Other rare formats are converted."""
    name = frame.format.name
    for candidate in (name, name.replace("yuva", "yuv").replace("gbrap", "gbrp")):
        if _native.has_format(candidate):
            return frame, candidate
    is_deep = any(component.bits > 8 for component in frame.format.components)
    if frame.format.is_rgb or frame.format.has_palette:
        name = "rgb48le" if is_deep else "rgb24"
    else:
        name = "yuv444p16le" if is_deep else "yuv444p"
    return frame.reformat(format=name), name


def _colorimetry(frame: Any, pixels: Any) -> str:
    full_range = _RANGE_FIELDS.get(int(pixels.color_range), "")
    return f"h273:{int(frame.color_primaries)}:{int(frame.color_trc)}:{int(pixels.colorspace)}{full_range}"


def orientation_of(frame: Any) -> int:
    return _orientation(side_data_of(frame))


def _orientation(side_data: Any) -> int:
    """An angle between the quarter turns is rounded to the nearest."""
    if "DISPLAYMATRIX" not in side_data:
        return 0
    a, b, _, c, d = struct.unpack_from("=5i", bytes(side_data["DISPLAYMATRIX"]))
    entries = (0, b, c, 0) if abs(b) > abs(a) else (a, 0, 0, d)
    sign_a, sign_b, sign_c, sign_d = ((entry > 0) - (entry < 0) for entry in entries)
    return _ORIENTATIONS.get((sign_a, sign_b, sign_c, sign_d), 0)
