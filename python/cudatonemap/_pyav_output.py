"""Makes the tagged and timed PyAV frames of ToneMapper.to_frame()."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

from . import _native

_DEVICE_SAMPLE_BITS = {"nv12": 8, "p010le": 16, "p016le": 16}  # the formats that PyAV takes on a GPU
_ROW_ALIGNMENT_SAMPLES = 256
_LIMITED_RANGE, _FULL_RANGE = 1, 2  # of FFmpeg's AVColorRange
_TIME_BASE = Fraction(1, 90000)


class OutputFacts(NamedTuple):
    primaries: int
    transfer: int
    matrix: int
    full_range: bool
    chroma_site: str
    pixel_aspect: float
    swaps_fields: bool
    is_mapped: bool  # False for SDR that is only converted


class Target:
    """A frame that is allocated once its size and its device are known."""

    def __init__(self, format_name: str, on_device: bool | None) -> None:
        self._format_name, self._on_device = format_name, on_device
        self.frame: Any = None

    def allocate(self, width: int, height: int, input_device: int | None) -> _native.RawFrame:
        import av

        fits_device = self._format_name in _DEVICE_SAMPLE_BITS and width % 2 == 0 and height % 2 == 0
        if self._on_device and not fits_device:
            raise ValueError(f"A frame on a GPU needs even sides, and one of {', '.join(_DEVICE_SAMPLE_BITS)}")
        on_device = fits_device and input_device is not None if self._on_device is None else self._on_device
        if on_device:
            bits = _DEVICE_SAMPLE_BITS[self._format_name]
            stride = -(-width // _ROW_ALIGNMENT_SAMPLES) * _ROW_ALIGNMENT_SAMPLES
            planes = tuple(
                _native.device_plane(rows, width, stride, bits, input_device or 0) for rows in (height, height // 2)
            )
            self.frame = _native.call_on_device(
                input_device or 0, lambda: av.VideoFrame.from_dlpack(planes, format=self._format_name, current_ctx=True)
            )
        else:
            self.frame = av.VideoFrame(width, height, self._format_name)
        addresses, strides = zip(*((plane.buffer_ptr, plane.line_size) for plane in self.frame.planes), strict=True)
        return _native.RawFrame(width, height, addresses, strides, self.frame, on_device)


def finished(frame: Any, facts: OutputFacts, source: Any, seconds: float, interlaced: bool) -> Any:
    """`source` is the input, whose time is kept unless `seconds` differs from it."""
    if interlaced and frame.format.name != "cuda":
        is_top_first = not hasattr(source, "interlaced_frame") or is_top_field_first(source)
        frame = _filtered(frame, "setfield", "tff" if is_top_first != facts.swaps_fields else "bff")
    frame.color_primaries, frame.color_trc, frame.colorspace = facts.primaries, facts.transfer, facts.matrix
    frame.color_range = _FULL_RANGE if facts.full_range else _LIMITED_RANGE
    if getattr(source, "time", None) == seconds:
        frame.pts, frame.time_base, frame.duration = source.pts, source.time_base, source.duration
    elif math.isfinite(seconds):
        frame.pts, frame.time_base = round(seconds / _TIME_BASE), _TIME_BASE
    return frame


def is_top_field_first(frame: Any) -> bool:
    """PyAV shows a frame's field order to its filters alone, and a GPU's frames cannot pass through them."""
    return frame.format.name == "cuda" or _filtered(frame, "select", "eq(interlace_type,BOTTOMFIRST)") is None


def _filtered(frame: Any, name: str, argument: str) -> Any:
    import av

    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=_TIME_BASE)
    graph.link_nodes(source, graph.add(name, argument), graph.add("buffersink")).configure()
    graph.push(frame)
    try:
        return graph.pull()
    except BlockingIOError:
        return None
