"""Raw Bayer frames in files."""

import dataclasses
from pathlib import Path

import numpy
from numpy.typing import NDArray

from ..request import Refusal

Floats = NDArray[numpy.float64]


@dataclasses.dataclass(frozen=True)
class Mosaic:
    format: str
    counts: NDArray[numpy.unsignedinteger]

    @classmethod
    def read(cls, path: Path, format_name: str, size: tuple[int, int]) -> "Mosaic":
        """Reads the first frame of a file. The result has the machine's byte order."""
        width, height = size
        pattern, bits, order = format_name[:4], int(format_name[4:6] or 8), format_name[6:]
        word = numpy.dtype({"": "u1", "le": "<u2", "be": ">u2"}[order])
        frame_bytes, file_bytes = width * height * word.itemsize, path.stat().st_size
        if file_bytes == 0 or file_bytes % frame_bytes != 0:
            raise Refusal(
                f"{path} has {file_bytes} bytes, but a frame of {format_name} at {width}x{height} has {frame_bytes}; "
                "check --format and --size, and that rows have no padding"
            )
        counts = numpy.fromfile(path, word, width * height).reshape(height, width).astype(word.newbyteorder("="))
        if int(counts.max()) >> bits:
            raise Refusal(f"{path} has counts above {bits} bits; check the depth and the byte order in --format")
        return cls(pattern + (f"{bits}le" if order else ""), counts)

    def colors(self) -> Floats:
        """The red, green and blue counts of each block of 2 by 2 sites."""
        height, width = (side // 2 * 2 for side in self.counts.shape)
        sites = [self.counts[y:height:2, x:width:2] for y in (0, 1) for x in (0, 1)]
        planes = [[site for site, own in zip(sites, self.format, strict=False) if own == color] for color in "rgb"]
        return numpy.stack([numpy.mean(plane, 0) for plane in planes], -1)
