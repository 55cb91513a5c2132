"""Chooses and sets up the video encoder."""

import io
import struct
import warnings
from typing import Any, NamedTuple

import av

from . import boxes
from .light import LightLevels
from .pictures import Pictures
from .request import Refusal, Request
from .source import HLG, PQ, Source


class Codec(NamedTuple):
    software: str
    nvenc: str | None
    quality: int  # the default CRF
    worst_quality: int
    options: dict[str, str]


CODECS = {
    "h264": Codec("libx264", "h264_nvenc", 20, 51, {"preset": "medium"}),
    "hevc": Codec("libx265", "hevc_nvenc", 20, 51, {"preset": "medium"}),
    "av1": Codec("libsvtav1", "av1_nvenc", 28, 63, {}),
    "vp9": Codec("libvpx-vp9", None, 28, 63, {"row-mt": "1", "cpu-used": "3"}),
}
_TAGS = {"sdr": (1, 1, 1), "hdr10": (9, PQ, 9), "hlg": (9, HLG, 9)}  # H.273's primaries, transfer and matrix
_LIMITED_RANGE = 1
_TOP_FIELD_FIRST, _BOTTOM_FIELD_FIRST = 2, 3  # of FFmpeg's AVFieldOrder
# BT.2020's green, blue, red and white, in the units of SMPTE ST 2086.
_MASTERING_COLORS = ((8500, 39850), (6550, 2300), (35400, 14600), (15635, 16450))
_MASTERING_UNITS_PER_NIT = 10000


def codec_for(request: Request, muxer: str) -> str:
    if request.codec is None:
        return "vp9" if muxer == "webm" else "h264" if request.to == "sdr" else "hevc"
    wanted = {"h265": "hevc", "x264": "libx264", "x265": "libx265"}.get(request.codec, request.codec)
    for name, codec in CODECS.items():
        if wanted in (name, codec.software, codec.nvenc):
            return name
    raise Refusal(f"--codec is {request.codec}, but must be one of {', '.join(CODECS)}")


class Encoder:
    def __init__(self, source: Source, pictures: Pictures, request: Request, muxer: str) -> None:
        self._source, self._pictures, self._request = source, pictures, request
        self.codec = codec_for(request, muxer)
        software, nvenc, quality, worst_quality, _ = CODECS[self.codec]
        self._quality = quality if request.quality is None else request.quality
        if not 0 <= self._quality <= worst_quality:
            raise Refusal(f"--quality for {self.codec} must be 0 to {worst_quality}")
        self.name = software
        # Only the software encoders can be given light levels, and only x264 takes fields.
        may_use_nvenc = request.to != "hdr10" and not source.first.interlaced_frame
        is_chosen = request.codec in (software, "x264", "x265") or request.settings.get("backend") == "cpu"
        if nvenc and may_use_nvenc and not is_chosen:
            self.name = nvenc
            self.name = nvenc if self._opens() else software
        if request.codec == nvenc != self.name and nvenc:
            raise Refusal(f"{nvenc} cannot encode this video on this machine")

    @property
    def format(self) -> str:
        return "yuv420p" if self._request.to == "sdr" else "p010le" if "nvenc" in self.name else "yuv420p10le"

    def _opens(self) -> bool:
        try:
            context = av.CodecContext.create(self.name, "w")
            self._configure(context)
            context.open()
        except (av.FFmpegError, ValueError):
            return False
        return True

    def _configure(self, context: Any) -> None:
        context.width, context.height = self._pictures.size
        context.pix_fmt, context.sample_aspect_ratio = self.format, self._pictures.pixel_aspect
        context.time_base, context.framerate = self._source.time_base, self._source.rate
        context.color_primaries, context.color_trc, context.colorspace = _TAGS[self._request.to]
        context.color_range, context.thread_type, context.bit_rate = _LIMITED_RANGE, "AUTO", 0
        if "nvenc" in self.name:
            options = {"preset": "p5", "rc": "vbr", "cq": str(max(self._quality, 1))}
        else:
            options = {**CODECS[self.codec].options, "crf": str(self._quality)}
        if self.name == "libx265":
            options["x265-params"] = "log-level=error"
        context.options = {**options, "chroma_sample_location": "left"}

    def add_to(self, output: Any, light: LightLevels | None) -> tuple[Any, Any]:
        """The output's stream, and the encoder of its packets."""
        # PyAV gives a stream its light levels only from a template, so one is made of the header of an empty MP4.
        header = io.BytesIO()
        owner = av.open(header, "w", "mp4", options={"movflags": "empty_moov"}) if light else output
        stream: Any = owner.add_stream(self.name)
        context = stream.codec_context
        self._configure(context)
        if self._source.first.interlaced_frame:
            self._code_as_fields(context)
        if light:
            added = self._add_light_levels(context, light)
            with owner:
                owner.start_encoding()
            with av.open(io.BytesIO(boxes.with_sample_entry_boxes(header.getvalue(), added))) as template:
                stream = output.add_stream_from_template(template.streams.video[0], opaque=True)
            stream.codec_context.extradata, stream.time_base = context.extradata, context.time_base
            stream.codec_context.framerate, stream.codec_context.pix_fmt = context.framerate, self.format
        if self.codec == "hevc" and output.format.name in ("mp4", "mov"):
            stream.codec_context.codec_tag = "hvc1"  # Apple's players take no other
        return stream, context

    def _code_as_fields(self, context: Any) -> None:
        if self.name != "libx264":
            warnings.warn(f"{self.codec} has no interlacing, so the fields are stored as one picture", stacklevel=1)
            return
        context.flags |= av.codec.context.Flags.interlaced_dct | av.codec.context.Flags.interlaced_me
        context.field_order = _TOP_FIELD_FIRST if self._pictures.is_top_field_first else _BOTTOM_FIELD_FIRST

    def _add_light_levels(self, context: Any, light: LightLevels) -> dict[bytes, bytes]:
        """Puts them into the stream, and returns them as boxes."""
        peak_nits = self._request.mapper(None).get("target_peak")
        peak_units = round(peak_nits * _MASTERING_UNITS_PER_NIT)
        levels = f"{light.max_cll},{light.max_fall}"
        in_units = "G({},{})B({},{})R({},{})WP({},{})".format(*(part for color in _MASTERING_COLORS for part in color))
        in_shares = "G({},{})B({},{})R({},{})WP({},{})".format(
            *(part / 50000 for color in _MASTERING_COLORS for part in color)
        )
        in_units += f"L({peak_units},1)"
        in_shares += f"L({peak_nits},0.0001)"
        context.options |= {
            "libx264": {"x264-params": f"mastering-display={in_units}:cll={levels}"},
            "libx265": {"x265-params": f"log-level=error:repeat-headers=1:master-display={in_units}:max-cll={levels}"},
            "libsvtav1": {"svtav1-params": f"mastering-display={in_shares}:content-light={levels}"},
        }.get(self.name, {})
        colors = b"".join(struct.pack(">HH", *color) for color in _MASTERING_COLORS)
        return {
            b"mdcv": colors + struct.pack(">II", peak_units, 1),
            b"clli": struct.pack(">HH", light.max_cll, light.max_fall),
        }
