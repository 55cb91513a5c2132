"""The package's interface."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat

import numpy
from numpy.typing import ArrayLike, NDArray

from . import _frames, _host_arrays, _native, _properties, _pyav_output, _settings, _streams

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FRAME_ARGUMENTS = (
    *("format", "colorimetry", "time", "out"),
    *("chroma_site", "interlaced", "dolby_rpu", "stream", "pixel_aspect"),
)
_UNREADABLE = (TypeError, _native.StrideError)
_LAYOUTS = ("hwc", "chw", "hw")
_PROPERTIES = _properties.properties()


class ToneMapper:
    """Maps the frames of one video to SDR RGB. It adapts to the scene over time, so call reset() between videos.

    size: (width, height) of the output. A side that is None keeps the picture's shape.
    layout: "hwc" or "chw" for RGB, or "hw" for grey.
    dtype: "uint8" or "uint16", or "float16" or "float32" for values from 0 to 1.
    mean, std: floats become (value - mean) / std. Each is one number, or one for each of red, green and blue.
    preset: a stock preset, such as "webcam". It is applied before the properties.
    properties: any property of the GStreamer element, with underscores, such as exposure=0.5.
    """

    # Without a dictionary, mapper.exposure = 3 is an error and not a new attribute that nothing reads.
    __slots__ = ("__weakref__", "_arguments", "_changes", "_native")

    def __init__(
        self,
        size: Sequence[int | None] | None = None,
        layout: Literal["hwc", "chw", "hw"] = "hwc",
        dtype: object = "uint8",
        mean: float | Sequence[float] | None = None,
        std: float | Sequence[float] | None = None,
        preset: str | None = None,
        **properties: "Unpack[_properties.Properties]",
    ) -> None:
        width, height = _settings.checked_size(size)
        dtype_name = _settings.checked_dtype(dtype)
        if str(layout).lower() not in _LAYOUTS:
            raise ValueError(f'layout must be "hwc", "chw" or "hw", not {layout!r}')
        is_float = dtype_name.startswith("float")
        if not is_float and (mean is not None or std is not None):
            raise ValueError('mean and std need dtype="float16" or "float32"')
        self._native = _native.ToneMapper(
            width, height, _LAYOUTS.index(layout.lower()), is_float, _settings.SAMPLE_BITS[dtype_name]
        )
        self._native.set_normalization(
            _settings.channel_values("mean", mean, 0), _settings.channel_values("std", std, 1)
        )
        self._arguments = (size, layout, dtype_name, mean, std)
        self._changes: list[tuple[bytes, bytes]] = []
        self.set(preset, **properties)

    def set(self, preset: str | None = None, **properties: "Unpack[_properties.Properties]") -> None:
        """Changes properties from the next frame on. If one of them is wrong, none changes."""
        wanted: dict[str, object] = {**properties} if preset is None else {"preset": preset, **properties}
        self._apply([(os.fsencode(name), _settings.property_text(name, value)) for name, value in wanted.items()])

    def get(self, name: str) -> Any:
        """The value of a property, such as get("exposure")."""
        text = os.fsdecode(self._native.option_text(name))
        return _properties.value_from(text, _PROPERTIES[name.replace("-", "_")].type)

    def reset(self) -> None:
        """Forgets all that was learnt from earlier frames."""
        self._native.forget_scene()

    @property
    def stats(self) -> dict[str, Any] | None:
        """The statistics of the latest frame, or None before the first. Device frames need post_messages=True."""
        return self._native.statistics()

    def __call__(
        self,
        frame: object,
        format: str | None = None,
        colorimetry: str | None = None,
        time: SupportsFloat | None = None,
        out: object = None,
        *,
        chroma_site: str | None = None,
        interlaced: bool | None = None,
        dolby_rpu: bytes | None = None,
        stream: object = None,
        pixel_aspect: SupportsFloat | None = None,
    ) -> Any:
        """Maps one frame. Returns `out`, or else a NumPy array for a host frame and a DeviceImage for one on a GPU.

        frame: an array or a list of planes with DLPack; a Pillow image; or a PyAV frame, whose tags the other
            arguments override.
        format: FFmpeg's or GStreamer's name. Grey, RGB and RGBA arrays need none.
        colorimetry: such as "bt2100-pq", "bt2100-hlg" or "bt709". Floats are linear light unless it says otherwise.
        time: in seconds. Frames without it are 1/30 second apart.
        out: the array to write, with the mapper's size, layout and dtype.
        chroma_site: "left", "center", "topleft" or "top".
        interlaced: whether the rows alternate between two fields.
        dolby_rpu: the frame's Dolby Vision RPU. b"" ignores that of a PyAV frame.
        stream: the CUDA stream to work on. By default it is PyTorch's current one, or that of the library of `out`.
        pixel_aspect: a pixel's width over its height, such as a PyAV stream's sample_aspect_ratio.
        """
        frame, tags = _frames.describe(
            frame, format, colorimetry, time, chroma_site, interlaced, dolby_rpu, pixel_aspect
        )
        rest = (tags, out, *_streams.choose(stream, out))
        try:
            return self._native.map(frame, *rest)
        except _UNREADABLE as cause:
            copy = _copy_or_raise(frame, tags, cause)
        return self._native.map(copy, *rest)

    def to_frame(
        self,
        frame: object,
        format: str = "yuv420p",
        colorimetry: str | None = None,
        time: SupportsFloat | None = None,
        *,
        on_device: bool | None = None,
        input_format: str | None = None,
        input_colorimetry: str | None = None,
        chroma_site: str | None = None,
        interlaced: bool | None = None,
        dolby_rpu: bytes | None = None,
        pixel_aspect: SupportsFloat | None = None,
    ) -> Any:
        """Maps one frame to a new av.VideoFrame, with its colour tags and the input's time.

        format: FFmpeg's name of the output's format, such as "yuv420p10le".
        colorimetry: the output's, such as "bt2100-pq". By default it is SDR.
        on_device: whether the output is on the GPU. By default it is if the input is, and it is nv12, p010le or p016le.

        The other arguments describe the input, as in a call of the mapper.
        """
        planes, tags = _frames.describe(
            frame, input_format, input_colorimetry, time, chroma_site, interlaced, dolby_rpu, pixel_aspect
        )
        # PyAV cannot tag a frame's chroma siting, so it is the one that decoders assume.
        site = "center" if str(format).startswith("yuvj") else "left"
        output_tags = _frames.describe(None, format, colorimetry, chroma_site=site)[1]
        target = _pyav_output.Target(format, on_device)
        try:
            self._native.map_to_planes(planes, tags, output_tags, target.allocate)
        except _UNREADABLE as cause:
            self._native.map_to_planes(_copy_or_raise(planes, tags, cause), tags, output_tags, target.allocate)
        facts = _pyav_output.OutputFacts(*self._native.output_facts())
        return _pyav_output.finished(target.frame, facts, frame, tags.seconds, tags.interlaced)

    def to_source(self, points: ArrayLike) -> NDArray[numpy.float64]:
        """Where points of the latest output lie in its input. The centre of the first pixel is at (0.5, 0.5).

        points: pairs of x and y along the last axis. So boxes of (left, top, right, bottom) work too, though a turn
            may swap their corners.
        """
        return _moved(points, self._native.to_source)

    def to_output(self, points: ArrayLike) -> NDArray[numpy.float64]:
        """The inverse of to_source()."""
        return _moved(points, self._native.to_output)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as a data loader's worker gets, has the same settings and has seen no frame."""
        return type(self), self._arguments, self._changes

    def __setstate__(self, changes: list[tuple[bytes, bytes]]) -> None:
        self._apply(changes)

    def _apply(self, changes: list[tuple[bytes, bytes]]) -> None:
        self._native.set_options(changes)
        # A copy may be made in another working directory.
        changes = [(name, _settings.portable_text(name, value)) for name, value in changes]
        # A change replaces the earlier one of its property. Presets differ in what they set, so each is kept.
        replaced = {name for name, _ in changes} - {b"preset"}
        self._changes = [old for old in self._changes if old[0] not in replaced and old not in changes] + changes


def tonemap(frame: object, **arguments: Any) -> Any:
    """Maps one still picture. It takes the arguments of ToneMapper, and those of its call."""
    of_frame = {name: arguments.pop(name) for name in _FRAME_ARGUMENTS if name in arguments}
    return ToneMapper(**{"post_messages": False, **arguments})(frame, **of_frame)


def _copy_or_raise(frame: object, tags: _frames.Tags, cause: Exception) -> object:
    """A copy of host arrays that the engine cannot read where they are."""
    copy = _host_arrays.readable_copy(frame, tags.format)
    if copy is None:
        raise cause
    return copy


def _moved(points: Any, move: Callable[[NDArray[numpy.float64]], None]) -> NDArray[numpy.float64]:
    # PyTorch and CuPy give the numbers of a GPU's array only when asked in so many words.
    on_host = points.tolist() if hasattr(points, "tolist") and not isinstance(points, numpy.ndarray) else points
    moved = numpy.array(on_host, numpy.float64, order="C").reshape(getattr(points, "shape", numpy.shape(on_host)))
    if moved.size > 0 and (moved.ndim == 0 or moved.shape[-1] % 2 != 0):
        raise ValueError(f"points has the shape {moved.shape}, but its last axis must hold pairs of x and y")
    move(moved.reshape(-1, 2))
    return moved
