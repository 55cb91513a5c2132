"""Opens a video file, finds out what it is, and reads it."""

import contextlib
import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import av

from .. import _pyav
from . import boxes
from .files import url_of
from .request import Refusal

PQ, HLG, UNSPECIFIED = 16, 18, 2  # code points of H.273
_USUAL_RATE = Fraction(25)
# A file whose tracks all end this much before its stated duration has been cut off.
_MOST_MISSING_SECONDS = 0.25
_MOST_MISSING_FRAMES = 3

# By what a camera writes, in lower case and without punctuation.
_LOG_NAMES = {
    "comapplerec2020applelog": "apple-log",
    "comappleapplewidegamutapplelog": "apple-log2",
    "slog2": "slog2",
    "slog3": "slog3",
    "slog3cine": "slog3-cine",
    "logc": "logc3",
    "logc3": "logc3",
    "logc4": "logc4",
    "vlog": "vlog",
    "vlogl": "vlog",
    "dlog": "dlog",
}


def open_container(file: str | BinaryIO, **options: Any) -> Any:
    """Opens a file for reading, even if its tags are not UTF-8."""
    # PyAV 18, the last for Python 3.11, needs this option. PyAV 19 takes such tags by itself, and refuses the option.
    if int(av.__version__.partition(".")[0]) < 19:
        options["metadata_errors"] = "replace"
    return av.open(file, "r", **options)


def open_video(path: Path, **options: Any) -> tuple[Any, Any]:
    """The container, and its main video stream."""
    try:
        container = open_container(url_of(path), **options)
    except (av.InvalidDataError, av.EOFError):
        raise Refusal("it is damaged, or neither a video nor a photo") from None
    streams = [
        stream for stream in container.streams.video if not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if not streams or streams[0].codec_context is None:
        is_dolby_av1 = container.format.name.startswith("mov") and _dolby_profile(path).startswith("10")
        container.close()
        raise Refusal(
            "Dolby Vision profile 10.0 is not supported" if is_dolby_av1 else "it has no video that can be decoded"
        )
    streams[0].thread_type = "AUTO"
    streams[0].codec_context.options = {"err_detect": "explode"}
    return container, streams[0]


class Source:
    """What is known of a video once its first frame has been decoded."""

    def __init__(self, path: Path) -> None:
        self.path = path
        container, stream = open_video(path)
        with container:
            self.container_name: str = container.format.name
            self.codec: str = stream.codec_context.codec.canonical_name
            self.rate: Fraction = stream.guessed_rate or _USUAL_RATE
            self.time_base: Fraction = stream.time_base
            self.pixel_aspect: Fraction = stream.sample_aspect_ratio or Fraction(1)
            self.seconds: float | None = container.duration and container.duration / av.time_base
            self.start_seconds = Fraction(max(container.start_time or 0, 0), av.time_base)
            self.hides_frames = False  # an edit list leaves out the first ones
            self.first = self._first_frame(container, stream)
            metadata = {**container.metadata, **stream.metadata}
        self.orientation = _pyav.orientation_of(self.first)
        self.dolby = self._dolby()
        self.stated_log = self._stated_log(metadata)

    def _first_frame(self, container: Any, stream: Any) -> Any:
        for packet in container.demux(stream):
            self.hides_frames |= packet.is_discard
            # A recording of a broadcast starts anywhere, so what comes before its first picture may not decode.
            with contextlib.suppress(av.InvalidDataError):
                for frame in packet.decode():
                    return frame
        raise Refusal("it is damaged: no frame of its video can be decoded")

    def _dolby(self) -> str | None:
        """The profile, such as "8.4"."""
        if self.container_name.startswith("mov") and (profile := _dolby_profile(self.path)):
            return profile
        if not any(kind in _pyav.side_data_of(self.first) for kind in ("DOVI_RPU_BUFFER", "DOVI_METADATA")):
            return None
        base_layer = {PQ: 1, HLG: 4, UNSPECIFIED: 0}.get(self.first.color_trc, 2)
        return f"10.{base_layer}" if self.codec == "av1" else f"8.{base_layer}" if base_layer else "5"

    def _stated_log(self, metadata: dict[str, str]) -> str | None:
        """The camera's own name for the log curve."""
        names = [value for key, value in metadata.items() if key.endswith("ColorGammaSxS")]
        notes = " ".join(metadata.values())
        if self.container_name.startswith("mov"):
            with self.path.open("rb") as file:
                names.append(boxes.sample_entry_boxes(file).get(b"logs", b"").decode("latin-1").strip("\0"))
                notes += boxes.makers_notes(file).decode("latin-1")
        names += re.findall(r"<CaptureGamma>([^<]*)<", notes)
        for gamma in re.findall(r'"CaptureGammaEquation"\s+value="([^"]*)"', notes):
            is_cine = re.search(r'"CaptureColorPrimaries"\s+value="[^"]*cine', notes, re.IGNORECASE)
            names.append("s-log3-cine" if gamma == "s-log3" and is_cine else gamma)
        return next((name for name in names if "log" in name.lower() and "hybrid" not in name.lower()), None)

    def camera_log(self) -> str:
        """The value of the property camera-log."""
        if self.stated_log is None:
            return "none"
        if known := _LOG_NAMES.get(re.sub("[^a-z0-9]", "", self.stated_log.lower())):
            return known
        raise Refusal(
            f"its log curve, {self.stated_log}, is not supported; give --preset log --set lut-file=TABLE.cube"
        )

    def check_dolby(self) -> None:
        has_rpu = self.codec == "hevc" and "DOVI_RPU_BUFFER" in _pyav.side_data_of(self.first)
        if self.dolby and (self.dolby.endswith(".0") or (self.dolby == "5" and not has_rpu)):
            raise Refusal(
                f"Dolby Vision profile {self.dolby} is not supported"
                + (" without its metadata" if self.dolby == "5" else "")
            )

    def is_hdr(self) -> bool:
        return self.first.color_trc in (PQ, HLG) or self.dolby == "5"

    def read(self, container: Any, video: Any) -> Iterator[Any]:
        """Every packet, and behind those of `video` their frames, with times that always rise."""
        period = max(round(1 / (self.rate * video.time_base)), 1)
        latest_pts, end_seconds = None, 0.0
        for packet in container.demux():
            if packet.pts is not None:
                end_seconds = max(end_seconds, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            # It is decoded first, as the caller may change it.
            frames = _decoded(packet, latest_pts is not None, end_seconds) if packet.stream.index == video.index else []
            if packet.size > 0:
                yield packet
            for frame in frames:
                stated = frame.best_effort_timestamp
                if latest_pts is None:
                    latest_pts = stated or 0
                else:
                    latest_pts = latest_pts + period if stated is None else max(stated, latest_pts + 1)
                frame.pts, frame.time_base, frame.duration = latest_pts, video.time_base, frame.duration or period
                yield frame
        margin_seconds = max(_MOST_MISSING_SECONDS, float(_MOST_MISSING_FRAMES / self.rate))
        # Only these containers state their duration. That of the others is an estimate.
        if self.container_name.startswith(("mov", "matroska")) and end_seconds < (self.seconds or 0) - margin_seconds:
            raise Refusal(f"it is damaged: it ends after {end_seconds:.1f} of its {self.seconds:.1f} seconds")


def _decoded(packet: Any, has_started: bool, seconds: float) -> list[Any]:
    try:
        frames: list[Any] = packet.decode()
    except (av.InvalidDataError, av.PermissionError, av.PatchWelcomeError):
        if not has_started:
            return []
    else:
        if not any(frame.is_corrupt for frame in frames):
            return frames
    raise Refusal(f"it is damaged: its video cannot be decoded near {seconds:.1f} seconds")


def _dolby_profile(path: Path) -> str:
    """From the decoder configuration record, or empty."""
    with path.open("rb") as file:
        found = boxes.sample_entry_boxes(file)
    record = found.get(b"dvcC") or found.get(b"dvvC") or found.get(b"dvwC") or b""
    if len(record) < 5:
        return ""
    profile, base_layer = record[2] >> 1, record[4] >> 4
    return str(profile) if profile in (4, 5, 7) else f"{profile}.{base_layer}"
