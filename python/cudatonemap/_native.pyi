from collections.abc import Sequence
from typing import Any

VERSION: str
MAX_SIDE_PIXELS: int

class DeviceError(RuntimeError): ...
class StrideError(ValueError): ...

def has_format(name: str, /) -> bool: ...

class DeviceImage:
    @property
    def shape(self) -> tuple[int, int, int]: ...
    @property
    def dtype(self) -> str: ...
    def __dlpack__(self, stream: int | None = None, **options: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...

class RawFrame:
    def __init__(
        self,
        width: int,
        height: int,
        addresses: Sequence[int],
        strides_bytes: Sequence[int],
        owner: object,
        on_device: bool,
        /,
    ) -> None: ...

class ToneMapper:
    def __init__(self, width: int, height: int, has_channels_first: bool, sample_bits: int, /) -> None: ...
    def set_options(self, settings: Sequence[tuple[bytes, bytes]], /) -> None: ...
    def set_normalization(self, mean: Sequence[float], deviation: Sequence[float], /) -> None: ...
    def forget_scene(self) -> None: ...
    def statistics(self) -> dict[str, Any] | None: ...
    def map(
        self,
        frame: object,
        format: str,
        colorimetry: str,
        chroma_site: str,
        time: float,
        orientation: int,
        interlaced: bool,
        dolby_rpu: bytes,
        out: object,
        stream: int | None,
        stream_owner: object,
    ) -> Any: ...
