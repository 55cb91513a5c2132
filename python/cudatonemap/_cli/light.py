"""Measures light levels as CTA-861.3 defines them: from the highest of each pixel's red, green and blue."""

import dataclasses
import math
from typing import Any

import av
import numpy

from .pictures import Pictures

FORMAT = "rgb48le"
_CODES = 1 << 16


def _pq_nits(signal: Any) -> Any:
    """SMPTE ST 2084."""
    root = signal ** (32 / 2523)
    return 10000 * (numpy.maximum(root - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * root)) ** (8192 / 1305)


_NITS = _pq_nits(numpy.arange(_CODES) / (_CODES - 1))


@dataclasses.dataclass
class LightLevels:
    max_cll: int = 0
    max_fall: int = 0
    # The time, the peak and the mean of each frame, if this starts as a list.
    frames: list[tuple[float, float, float]] | None = None

    def add(self, frame: Any) -> None:
        """`frame` is PQ in FORMAT."""
        red, green, blue = frame.to_ndarray().transpose(2, 0, 1)
        counts = numpy.bincount(numpy.maximum(numpy.maximum(red, green), blue).ravel(), minlength=_CODES)
        peak, mean = float(_NITS[counts.nonzero()[0][-1]]), float(counts @ _NITS / counts.sum())
        self.max_cll, self.max_fall = (
            max(self.max_cll, round(peak)),
            max(self.max_fall, min(math.ceil(mean), round(peak))),
        )
        if self.frames is not None:
            self.frames.append((frame.time or 0, peak, mean))

    def add_video(self, pictures: Pictures) -> None:
        container, video = pictures.open()
        with container, pictures.read(container, video, FORMAT, "bt2100-pq", "Measuring") as items:
            for item in items:
                if isinstance(item, av.VideoFrame):
                    self.add(item)
