"""Carries everything but the picture to the output: sound, subtitles, attachments, chapters and tags."""

import re
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import av

from .source import open_container

# From a packet, or from None at the end, to the packets to write.
Carrier = Callable[[Any], list[Any]]

# The sound that players of each container take. Matroska has no such limit.
_AUDIO_CODECS = {
    "mp4": "aac|mp3|ac3|eac3|alac|opus|flac",
    "mov": "aac|mp3|ac3|eac3|alac|pcm_[sf]\\d+[bl]e",
    "webm": "opus|vorbis",
}
_SUBTITLE_CODECS = {"mp4": "mov_text", "mov": "mov_text", "webm": "webvtt", "matroska": "ass"}
_AUDIO_BITS_PER_CHANNEL_SECOND = 96000
# Tags about the old file's encoding, which would be untrue of the new one.
_STALE_TAGS = re.compile(
    r"encoder|major_brand|minor_version|compatible_brands|vendor_id|duration|bps|number_of_.*|_statistics_.*",
    re.IGNORECASE,
)


def lasting_tags(tags: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in tags.items() if not _STALE_TAGS.fullmatch(key.removesuffix("-eng"))}


def label_like(stream: Any, source: Any) -> None:
    stream.metadata.update(lasting_tags(source.metadata))
    # FFmpeg reads the title of an MP4's track as "name".
    if title := source.metadata.get("title") or source.metadata.get("name"):
        stream.metadata["title"] = title
    stream.disposition = int(source.disposition)


def copy_chapters(container: Any, output: Any, start_seconds: Fraction) -> None:
    chapters = container.chapters()
    for chapter in chapters:
        for edge in ("start", "end"):
            chapter[edge] = max(chapter[edge] - round(start_seconds / chapter["time_base"]), 0)
    output.set_chapters(chapters)


def describe(stream: Any) -> str:
    codec = stream.codec_context.codec.canonical_name if stream.codec_context else getattr(stream, "name", None)
    return f"{stream.type} track {stream.index} ({', '.join(filter(None, (codec or 'unknown', stream.language)))})"


def copy(source: Any, output: Any) -> Carrier:
    stream = output.add_stream_from_template(source, opaque=True)
    label_like(stream, source)

    def carry(packet: Any) -> list[Any]:
        # What an edit list hides before the start is needed to decode the rest, and what it hides after is not.
        if packet is None or (packet.is_discard and source.type == "audio" and packet.pts > 0):
            return []
        packet.stream = stream
        return [packet]

    return carry


def carry(source: Any, output: Any) -> Carrier | None:
    """Adds a track like `source` to the output. If that cannot be done, it warns and returns None."""
    muxer = output.format.name
    codec = source.codec_context.codec if source.codec_context else None
    if source.type == "attachment" and muxer == "matroska":
        output.add_stream_from_template(source)
        return None
    if source.type == "data" and _is_made_again(source):
        return None
    if codec and source.type == "audio":
        is_playable = re.fullmatch(_AUDIO_CODECS.get(muxer, ".*"), codec.canonical_name)
        return (
            copy(source, output)
            if is_playable and codec.name in output.supported_codecs
            else _convert_audio(source, output)
        )
    if codec and source.type == "subtitle":
        if codec.canonical_name == _SUBTITLE_CODECS[muxer] or (
            muxer == "matroska" and codec.canonical_name != "mov_text" and codec.name in output.supported_codecs
        ):
            return copy(source, output)
        if codec.text_sub:
            return _convert_subtitles(source, output)
    if codec and source.disposition & av.stream.Disposition.attached_pic and muxer in ("mp4", "matroska"):
        return _copy_cover(source, output)
    advice = "; an .mkv can hold it" if source.type in ("subtitle", "attachment") and muxer != "matroska" else ""
    warnings.warn(f"{describe(source)} is left out{advice}", stacklevel=1)
    return None


def _is_made_again(source: Any) -> bool:
    """The muxer makes tracks of timecode from a tag, and those of chapters from the chapters."""
    return "timecode" in source.metadata or (source.name == "bin_data" and bool(source.container.chapters()))


def _copy_cover(source: Any, output: Any) -> Carrier | None:
    if output.format.name == "mp4":
        return copy(source, output)
    kind = "png" if source.codec_context.name == "png" else "jpeg"
    with open_container(source.container.name) as again:
        picture = bytes(next(again.demux(again.streams[source.index])))
    output.add_attachment(source.metadata.get("filename", f"cover.{kind}"), f"image/{kind}", picture)
    return None


def _convert_audio(source: Any, output: Any) -> Carrier:
    decoder = source.codec_context
    name = "libopus" if output.format.name == "webm" else "aac"
    rate = min(av.Codec(name, "w").audio_rates or [decoder.sample_rate], key=lambda own: abs(own - decoder.sample_rate))
    # A layout that only counts its channels is one that no encoder takes.
    is_unordered = decoder.layout.name.endswith("channels")
    layout = f"{decoder.layout.nb_channels}c" if is_unordered else decoder.layout.name.removesuffix("(side)")
    stream = output.add_stream(name, rate, layout=layout)
    stream.bit_rate = _AUDIO_BITS_PER_CHANNEL_SECOND * decoder.layout.nb_channels
    label_like(stream, source)

    def carry(packet: Any) -> list[Any]:
        frames = [*decoder.decode(packet), *([None] if packet is None else [])]
        return [encoded for frame in frames for encoded in stream.encode(frame)]

    return carry


def _convert_subtitles(source: Any, output: Any) -> Carrier:
    decoder = source.codec_context
    decoder.open()
    stream = output.add_stream(_SUBTITLE_CODECS[output.format.name])
    stream.time_base = stream.codec_context.time_base = Fraction(1, 1000)
    stream.codec_context.subtitle_header = decoder.subtitle_header
    label_like(stream, source)

    def carry(packet: Any) -> list[Any]:
        subtitle = packet and decoder.decode2(packet)
        if not subtitle:
            return []
        encoded = stream.codec_context.encode_subtitle(subtitle)
        encoded.stream = stream
        encoded.time_base, encoded.pts, encoded.dts, encoded.duration = (
            packet.time_base,
            packet.pts,
            packet.pts,
            packet.duration,
        )
        return [encoded]

    return carry
