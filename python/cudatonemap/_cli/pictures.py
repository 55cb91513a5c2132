"""Decodes and maps a video's frames, on the GPU where that works."""

import contextlib
import queue
import threading
from collections.abc import Generator, Iterator
from fractions import Fraction
from typing import Any

import av
import numpy
from tqdm import tqdm

from .. import DeviceError, ToneMapper, _native, _pyav_output, tonemap
from .request import Refusal, Request
from .source import Source, open_video

_ITEMS_AHEAD = 8
_NVDEC_FORMATS = ("yuv420p", "yuvj420p", "yuv420p10le", "yuv420p12le")
_MOST_ASPECT_DENOMINATOR = 10000


class Pictures:
    """The output's frames. `request` decides what is done to them."""

    def __init__(self, source: Source, request: Request) -> None:
        source.check_dolby()
        self._source, self._request = source, request
        has_own_curve = request.settings.keys() & {"camera_log", "input_colorimetry"} or request.preset == "log"
        self.camera_log = request.settings.get("camera_log", "none") if has_own_curve else source.camera_log()
        # The sides of 4:2:0 are even, and so are those of each of its fields.
        self._block = (2, 4 if source.first.interlaced_frame else 2)
        self._crops = "crop" not in request.settings and request.size is None
        self.size = self._output_size()
        mapper = self._mapper("cpu")
        self._map(mapper, source.first, "gray", "bt709")
        facts = _pyav_output.OutputFacts(*mapper._native.output_facts())
        self.is_mapped = facts.is_mapped
        self.pixel_aspect = Fraction(facts.pixel_aspect).limit_denominator(_MOST_ASPECT_DENOMINATOR)
        self.is_top_field_first = _pyav_output.is_top_field_first(source.first) != facts.swaps_fields
        self.backend = request.settings.get("backend") or ("cuda" if _has_cuda() else "cpu")
        self.uses_nvdec = self.backend == "cuda" and self._can_use_nvdec()

    def _output_size(self) -> tuple[int, int]:
        for side, block in zip(self._request.size or (), self._block, strict=False):
            if side and side % block:
                raise Refusal(f"a side of this video must be a multiple of {block}, which {side} is not")
        free = self._map(
            self._request.mapper(self._request.size, camera_log=self.camera_log), self._source.first, "gray", "bt709"
        )
        width, height = (
            max(side - side % block, block) for side, block in zip((free.width, free.height), self._block, strict=True)
        )
        return width, height

    def _mapper(self, backend: str) -> ToneMapper:
        return self._request.mapper(self.size, camera_log=self.camera_log, backend=backend)

    def _map(self, mapper: ToneMapper, frame: Any, format_name: str, colorimetry: str) -> Any:
        # Losing an odd row or column keeps the codes of all the others, which scaling would not.
        if self._crops:
            width, height = (
                side - side % block or side
                for side, block in zip((frame.width, frame.height), self._block, strict=True)
            )
            mapper.set(crop=(0, 0, width, height))
        rpu = None if self._source.codec == "hevc" else b""
        return mapper.to_frame(
            frame, format_name, colorimetry, on_device=False, dolby_rpu=rpu, pixel_aspect=self._source.pixel_aspect
        )

    def open(self) -> tuple[Any, Any]:
        """The container and its video stream, with the decoder that has been chosen."""
        return self._open(self.uses_nvdec)

    def _open(self, uses_nvdec: bool) -> tuple[Any, Any]:
        if not uses_nvdec:
            return open_video(self._source.path)
        device = max(int(self._request.settings.get("cuda_device_id", 0)), 0)
        options: dict[str, object] = {"primary_ctx": "0", "current_ctx": "1"}
        nvdec = av.codec.hwaccel.HWAccel(
            "cuda", device, allow_software_fallback=False, is_hw_owned=True, options=options
        )
        container, video = _native.call_on_device(device, lambda: open_video(self._source.path, hwaccel=nvdec))
        video.thread_count = 1  # each thread would hold surfaces of its own, and gain nothing
        return container, video

    def _can_use_nvdec(self) -> bool:
        if self._source.first.format.name not in _NVDEC_FORMATS or self._source.first.interlaced_frame:
            return False
        try:
            container, video = self._open(True)
            with container:
                frame = next(container.decode(video))
                self._map(self._mapper("cuda"), frame, "gray", "bt709")
                return bool(frame.format.name == "cuda")
        except (av.FFmpegError, RuntimeError, ValueError, StopIteration):
            return False

    @contextlib.contextmanager
    def read(
        self, container: Any, video: Any, format_name: str | None, colorimetry: str, label: str
    ) -> Iterator[Iterator[Any]]:
        """Like Source.read(), with the frames mapped unless `format_name` is None. Each step has its own thread."""
        mapper = self._mapper(self.backend)

        def mapped(item: Any) -> Any:
            return (
                self._map(mapper, item, format_name, colorimetry)
                if format_name and isinstance(item, av.VideoFrame)
                else item
            )

        def shown(items: Iterator[Any]) -> Iterator[Any]:
            for item in items:
                if isinstance(item, av.VideoFrame):
                    progress.update(
                        min(item.time - self._source.start_seconds, progress.total or item.time) - progress.n
                    )
                yield item

        layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left" if self._source.seconds else "{desc} {n:.0f} s"
        with (
            tqdm(desc=label, total=self._source.seconds, bar_format=layout, disable=None, leave=False) as progress,
            contextlib.closing(_ahead(self._source.read(container, video))) as decoded,
            contextlib.closing(_ahead(map(mapped, decoded))) as results,
        ):
            yield shown(results)


def _has_cuda() -> bool:
    try:
        tonemap(numpy.zeros((2, 2, 3), numpy.uint8), backend="cuda")
    except DeviceError:
        return False
    return True


def _ahead(items: Iterator[Any]) -> Generator[Any, None, None]:
    """Runs an iterator on another thread, a few items ahead. Closing it waits for that thread."""
    waiting: queue.Queue[Any] = queue.Queue(_ITEMS_AHEAD)
    is_closed = threading.Event()

    def produce() -> None:
        try:
            for item in items:
                waiting.put(item)
                if is_closed.is_set():
                    return
            waiting.put(StopIteration())
        except BaseException as cause:
            waiting.put(cause)

    thread = threading.Thread(target=produce, daemon=True)
    thread.start()
    try:
        while not isinstance(item := waiting.get(), StopIteration):
            if isinstance(item, BaseException):
                raise item
            yield item
    finally:
        is_closed.set()
        while not waiting.empty():
            waiting.get()
        thread.join()
