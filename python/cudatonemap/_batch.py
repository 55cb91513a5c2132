"""Maps many frames in one call."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, SupportsFloat, TypeVar

from . import _frames, _host_arrays, _native, _streams
from ._mapper import ToneMapper

_Result = TypeVar("_Result")


def map_batch(
    mappers: ToneMapper | Sequence[ToneMapper],
    frames: Any,
    format: str | Sequence[str | None] | None = None,
    colorimetry: str | Sequence[str | None] | None = None,
    time: SupportsFloat | Iterable[SupportsFloat | None] | None = None,
    out: Any = None,
    *,
    chroma_site: str | Sequence[str | None] | None = None,
    interlaced: bool | Sequence[bool | None] | None = None,
    dolby_rpu: bytes | Sequence[bytes | None] | None = None,
    stream: object = None,
    pixel_aspect: SupportsFloat | Sequence[SupportsFloat | None] | None = None,
) -> Any:
    """Has the results of mappers[i](frames[i]) for each i in turn, and is much quicker for many streams.

    mappers: one for each frame, or one for all the frames of a clip.
    frames: a sequence of what a mapper takes, or one array with the frames along its first axis.
    out: one such array, or a sequence of arrays. Without it, the result is one array if the pictures are alike, and
        otherwise a list.

    The other arguments are those of a mapper's call. All but `stream` may be a list with an item for each frame.
    A wrong frame raises an error that names its index, and then nothing has been written.
    """
    is_stack = _is_array(frames)
    frames = frames if is_stack else tuple(frames)
    count = frames.shape[0] if is_stack else len(frames)
    natives = _natives(mappers, count)
    given: dict[str, Any] = {"format": format, "colorimetry": colorimetry, "time": time, "chroma_site": chroma_site}
    given |= {"interlaced": interlaced, "dolby_rpu": dolby_rpu, "pixel_aspect": pixel_aspect}
    frames, tags = _described(frames, is_stack, count, given)
    targets = out if out is None or _is_array(out) else tuple(out)
    first_target = targets[0] if isinstance(targets, tuple) and targets else targets
    rest = (tags, targets, *_streams.choose(stream, first_target))
    try:
        result = _native.map_batch(natives, frames, *rest)
    except (TypeError, _native.StrideError):
        if is_stack and _host_arrays.host_array(frames) is None:
            raise
        copies = _for_each(
            count, lambda index: _host_arrays.readable_copy(frames[index], tags[index].format) or frames[index]
        )
        result = _native.map_batch(natives, copies, *rest)
    return result if out is None else out


def _is_array(frames: object) -> bool:
    return hasattr(frames, "__dlpack__") and len(getattr(frames, "shape", ())) > 0


def _natives(mappers: ToneMapper | Sequence[ToneMapper], count: int) -> list[_native.ToneMapper]:
    if isinstance(mappers, ToneMapper):
        return [mappers._native] * count
    try:
        natives = [mapper._native for mapper in mappers]
    except (AttributeError, TypeError):
        raise TypeError("mappers must be a ToneMapper or a sequence of them") from None
    if len(natives) != count:
        raise ValueError(f"There are {len(natives)} mappers for {count} frames")
    return natives


def _described(frames: Any, is_stack: bool, count: int, given: dict[str, Any]) -> tuple[Any, tuple[_frames.Tags, ...]]:
    lists = {name: list(value) for name, value in given.items() if _is_list(value)}
    for name, values in lists.items():
        if len(values) != count:
            raise ValueError(f"{name} has {len(values)} items for {count} frames")
    if is_stack and not lists:
        return frames, (_frames.describe(None, **given)[1],) * count

    def describe(index: int) -> tuple[object, _frames.Tags]:
        own = given | {name: values[index] for name, values in lists.items()} if lists else given
        return _frames.describe(None if is_stack else frames[index], **own)

    described = _for_each(count, describe)
    return frames if is_stack else tuple(frame for frame, _ in described), tuple(tags for _, tags in described)


def _is_list(value: object) -> bool:
    return (
        isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) == 1 and not isinstance(value, memoryview)
    )


def _for_each(count: int, function: Callable[[int], _Result]) -> tuple[_Result, ...]:
    results: list[_Result] = []
    try:
        results.extend(map(function, range(count)))
    except (TypeError, ValueError) as cause:
        kind = TypeError if isinstance(cause, TypeError) else ValueError
        raise kind(_native.about_batch_frame(len(results), str(cause))) from None
    return tuple(results)
