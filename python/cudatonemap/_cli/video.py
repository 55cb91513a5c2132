"""Converts a video file."""

import contextlib
import os
import warnings
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from . import tracks
from .encoder import Encoder, codec_for
from .files import url_of
from .light import LightLevels
from .pictures import Pictures
from .request import COLORIMETRIES, Refusal, Request, say
from .source import UNSPECIFIED, Source

_MUXERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}
_BT709 = 1
_FULL_RANGE = 2


def is_copied(source: Source, pictures: Pictures, request: Request, muxer: str) -> bool:
    """Whether the video already is what it would become."""
    first = source.first
    return (
        request.keeps_picture()
        and not pictures.is_mapped
        and not source.dolby
        and (source.codec, first.format.name, source.orientation) == (codec_for(request, muxer), "yuv420p", 0)
        and (first.width, first.height) == pictures.size
        and {first.color_primaries, first.color_trc, first.colorspace} <= {_BT709, UNSPECIFIED}
        and first.color_range != _FULL_RANGE
        and source.container_name.startswith(("mov", "matroska", "mpegts"))  # others may lack the times of display
        and (not source.hides_frames or muxer in ("mp4", "mov"))
    )


def plan_text(source: Source, pictures: Pictures, request: Request, muxer: str) -> str:
    if is_copied(source, pictures, request, muxer):
        return "copy the video without encoding"
    kind = "SDR" if not source.is_hdr() else f"Dolby Vision {source.dolby}" if source.dolby else "HDR"
    kind = kind if pictures.camera_log == "none" else pictures.camera_log
    action = f"{'tone map' if pictures.is_mapped else 'convert'} {kind} to {request.to.upper()}"
    width, height = pictures.size
    return f"{action}, {'upright, ' if source.orientation else ''}as {width}x{height} {codec_for(request, muxer)}"


def convert(path: Path, target: Path, suffix: str, request: Request) -> None:
    if suffix not in _MUXERS:
        raise Refusal(f"it is a video, so the output must end in one of {', '.join(_MUXERS)}")
    muxer = _MUXERS[suffix]
    source = Source(path)
    pictures = Pictures(source, request)
    encoder = None if is_copied(source, pictures, request, muxer) else Encoder(source, pictures, request, muxer)
    say(f"  {plan_text(source, pictures, request, muxer)}")
    if encoder:
        os.environ.setdefault("SVT_LOG", "1")  # or that encoder prints a page about itself
        engine = "CUDA" if pictures.backend == "cuda" else "CPU"
        say(f"  decoder: {'NVDEC' if pictures.uses_nvdec else 'CPU'}, engine: {engine}, encoder: {encoder.name}")
    if any(component.is_alpha for component in source.first.format.components):
        warnings.warn("the video's transparency is left out", stacklevel=1)
    light = LightLevels() if request.to == "hdr10" else None
    if light:
        light.add_video(pictures)
        say(f"  MaxCLL {light.max_cll}, MaxFALL {light.max_fall}")

    container, video = pictures.open()
    with container:
        output = _open_output(target, muxer, container)
        try:
            _fill(output, container, video, source, pictures, encoder, light, COLORIMETRIES[request.to])
        except BaseException:
            with contextlib.suppress(av.FFmpegError):
                output.close()
            raise
        output.close()


def _fill(
    output: Any,
    container: Any,
    video: Any,
    source: Source,
    pictures: Pictures,
    encoder: Encoder | None,
    light: LightLevels | None,
    colorimetry: str,
) -> None:
    # Each packet goes to the carrier of its stream's index, and frames go to that of None.
    carriers: dict[int | None, tracks.Carrier | None] = {}
    if encoder:
        carriers[None] = _encoding(*encoder.add_to(output, light), video)
    else:
        carriers[video.index] = tracks.copy(video, output)
        output.streams.video[0].codec_context.sample_aspect_ratio = source.pixel_aspect
    carriers |= {other.index: tracks.carry(other, output) for other in container.streams if other.index != video.index}
    tracks.copy_chapters(container, output, source.start_seconds)
    # A copy is decoded too, as nothing else shows that it is damaged.
    with pictures.read(container, video, encoder.format if encoder else None, colorimetry, "Converting") as items:
        for item in items:
            if carrier := carriers.get(None if isinstance(item, av.VideoFrame) else item.stream.index):
                _write(output, carrier(item), source.start_seconds)
    for carrier in filter(None, carriers.values()):
        _write(output, carrier(None), source.start_seconds)


def _open_output(target: Path, muxer: str, container: Any) -> Any:
    tags = tracks.lasting_tags(container.metadata)
    # A phone's date and place are under keys that an MP4 holds only in QuickTime's way.
    flags = "+faststart" + ("+use_metadata_tags" if any(key.startswith("com.") for key in tags) else "")
    output = av.open(
        url_of(target), "w", muxer, container_options={"movflags": flags} if muxer in ("mp4", "mov") else {}
    )
    output.metadata.update(tags)
    return output


def _encoding(stream: Any, context: Any, source: Any) -> tracks.Carrier:
    tracks.label_like(stream, source)

    def encode(frame: Any) -> list[Any]:
        packets: list[Any] = context.encode(frame)
        for packet in packets:
            packet.stream = stream
        return packets

    return encode


def _write(output: Any, packets: list[Any], start_seconds: Fraction) -> None:
    """The output starts at 0, which a broadcast's times do not."""
    for packet in packets:
        start = round(start_seconds / packet.time_base)
        packet.pts, packet.dts = (time if time is None else time - start for time in (packet.pts, packet.dts))
        output.mux(packet)
