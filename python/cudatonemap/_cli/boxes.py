"""The few boxes of MP4 and QuickTime that PyAV neither reads nor writes."""

import io
import struct
from collections.abc import Iterator
from typing import BinaryIO

_MOST_HEADER_BYTES = 64 << 20
# The boxes that lead to a video's sample entry, each with the bytes of its own fields.
_PATH_TO_ENTRY = ((b"moov", 0), (b"trak", 0), (b"mdia", 0), (b"minf", 0), (b"stbl", 0), (b"stsd", 8))
_VISUAL_ENTRY_FIELD_BYTES = 78


def _boxes(file: BinaryIO, start: int, end: int) -> Iterator[tuple[bytes, int, int]]:
    """The kind of each box, and where its content starts and ends."""
    while start + 8 <= end:
        file.seek(start)
        header = file.read(16).ljust(16, b"\0")
        size, kind, long_size = struct.unpack(">I4sQ", header)
        content = start + (16 if size == 1 else 8)
        start = {0: end, 1: start + long_size}.get(size, start + size)
        if not content <= start <= end:
            return
        yield kind, content, start


def _entries(file: BinaryIO, start: int, end: int, depth: int = 0) -> Iterator[list[tuple[int, int]]]:
    """For each sample entry, the contents of the boxes that lead to it, and then its own."""
    for kind, content, box_end in _boxes(file, start, end):
        if depth == len(_PATH_TO_ENTRY):
            yield [(content, box_end)]
        elif kind == _PATH_TO_ENTRY[depth][0]:
            for rest in _entries(file, content + _PATH_TO_ENTRY[depth][1], box_end, depth + 1):
                yield [(content, box_end), *rest]


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(min(end - start, _MOST_HEADER_BYTES))


def sample_entry_boxes(file: BinaryIO) -> dict[bytes, bytes]:
    """The contents of the boxes that describe a file's video, by their kind."""
    return {
        kind: _read(file, *place)
        for *_, (start, end) in _entries(file, 0, file.seek(0, io.SEEK_END))
        for kind, *place in _boxes(file, start + _VISUAL_ENTRY_FIELD_BYTES, end)
    }


def makers_notes(file: BinaryIO) -> bytes:
    """The boxes in which cameras put their XML."""
    size = file.seek(0, io.SEEK_END)
    return b"".join(
        _read(file, *place) for kind, *place in _boxes(file, 0, size) if kind in (b"meta", b"uuid", b"moov")
    )


def with_sample_entry_boxes(header: bytes, contents: dict[bytes, bytes]) -> bytes:
    """Adds boxes to the first sample entry of a file that has no samples yet."""
    added = b"".join(struct.pack(">I4s", 8 + len(content), kind) + content for kind, content in contents.items())
    path = next(_entries(io.BytesIO(header), 0, len(header)))
    entry_end = path[-1][1]
    result = bytearray(header[:entry_end] + added + header[entry_end:])
    for start, end in path:
        struct.pack_into(">I", result, start - 8, 8 + end - start + len(added))
    return bytes(result)
