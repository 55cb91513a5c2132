"""Finds the CUDA stream that an object stands for."""

import functools
import sys
from collections.abc import Callable
from typing import Any


def choose(stream: object, out: object) -> tuple[int | None, object]:
    """The handle of a call's stream, and what keeps it alive. Without one, the native code asks the arrays."""
    out_type: type = type(out)
    if stream is None and out is not None and (find_stream := _stream_finder(out_type)):
        stream = find_stream(out)
    return None if stream is None else _handle_of(stream), stream


def _handle_of(stream: Any) -> int:
    """A bare integer is refused, as a wrong one would crash the driver."""
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for name in ("cuda_stream", "ptr"):
        if hasattr(stream, name):
            return int(getattr(stream, name))
    raise TypeError(f"stream must be a stream of PyTorch, CuPy or cuda.core, not of type {type(stream).__name__}")


@functools.cache
def _stream_finder(array_type: type) -> Callable[[Any], object] | None:
    """A function that gives the stream on which an array of this type will next be used.

    DLPack orders an array's earlier work before ours, but nothing orders its later work after ours. So `out` is written
    on its library's current stream. A type with DLPack's exchange API tells that stream to the native code itself.
    """
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if hasattr(array_type, "__dlpack_c_exchange_api__"):
        return None
    if torch and issubclass(array_type, torch.Tensor):
        return lambda tensor: torch.cuda.current_stream(tensor.device) if tensor.is_cuda else None
    if cupy and issubclass(array_type, cupy.ndarray):
        return lambda array: cupy.cuda.get_current_stream(array.device.id)
    return None
