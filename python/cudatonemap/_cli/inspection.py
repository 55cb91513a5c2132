"""cudatonemap inspect."""

import argparse
import dataclasses
import json
from pathlib import Path
from typing import Any

import av

from . import light, photo, tracks, video
from .files import replacing
from .pictures import Pictures
from .request import FAILURES, Refusal, Request, plain_text
from .source import HLG, PQ, Source, open_video

# These leave the light as the file has it.
_AS_IT_IS = {"method": "none", "target_peak": "10000", "dither": "false"}
_OF_THE_INPUT = ("backend", "n_threads", "cuda_device_id", "camera_log", "input_colorimetry", "reference_white", "crop")
_TRANSFERS = {PQ: "pq", HLG: "hlg", 8: "linear"}
_ORIENTATIONS = ("upright", "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll")


def run(arguments: argparse.Namespace) -> int:
    request = Request.of(arguments)
    kept = {name: value for name, value in request.settings.items() if name in _OF_THE_INPUT}
    measuring = dataclasses.replace(request, size=None, preset=None, settings=kept | _AS_IT_IS)
    levels = light.LightLevels(frames=[])
    try:
        describe = _describe_photo if photo.is_photo(arguments.input) else _describe_video
        facts = {"file": str(arguments.input), **describe(arguments.input, request, measuring, levels)}
    except (*FAILURES, av.FFmpegError) as cause:
        raise Refusal(f"{arguments.input}: {plain_text(cause)}") from None
    if levels.frames:
        mean_nits = round(sum(mean for *_, mean in levels.frames) / len(levels.frames), 1)
        facts |= {
            "frames": len(levels.frames),
            "max_cll": levels.max_cll,
            "max_fall": levels.max_fall,
            "mean_nits": mean_nits,
        }
    if arguments.json:
        print(json.dumps(facts, indent=2))
    else:
        for name, value in facts.items():
            text = "; ".join(value) if isinstance(value, list) else str(value)
            print(f"{name + ':':14}{text if text.isprintable() else ascii(text)}")
    if arguments.plot:
        with replacing(arguments.plot, arguments.input, arguments.overwrite) as unfinished:
            _plot(levels.frames or [], unfinished, arguments.plot.suffix[1:] or "png")
    return 0


def _describe_photo(path: Path, request: Request, measuring: Request, levels: light.LightLevels) -> dict[str, Any]:
    picture = photo.read(path)
    frame = picture.mapped(measuring, light.FORMAT, "bt2100-pq")
    levels.add(frame)
    return {
        "kind": "photo",
        "codec": picture.format.lower(),
        "width": frame.width,
        "height": frame.height,
        "transfer": _TRANSFERS.get(picture.transfer, "sdr"),
        "has_alpha": picture.has_alpha(),
        "plan": photo.plan_text(picture, request, "PNG" if picture.format == "PNG" or request.to != "sdr" else "JPEG"),
    }


def _describe_video(path: Path, request: Request, measuring: Request, levels: light.LightLevels) -> dict[str, Any]:
    source = Source(path)
    container, stream = open_video(path)
    with container:
        others = [tracks.describe(other) for other in container.streams if other.index != stream.index]
        chapters = len(container.chapters())
    try:
        plan = video.plan_text(source, Pictures(source, request), request, "mp4")
    except Refusal as refusal:
        plan = f"refuse it: {refusal}"
    else:
        levels.add_video(Pictures(source, measuring))
    first = source.first
    return {
        "kind": "video",
        "codec": source.codec,
        "width": first.width,
        "height": first.height,
        "format": first.format.name,
        "transfer": "log"
        if source.stated_log
        else "pq"
        if source.dolby == "5"
        else _TRANSFERS.get(first.color_trc, "sdr"),
        "h273": f"{first.color_primaries}:{first.color_trc}:{first.colorspace}",
        "full_range": first.color_range == av.video.reformatter.ColorRange.JPEG,
        "dolby_vision": source.dolby,
        "camera_log": source.stated_log,
        "orientation": _ORIENTATIONS[source.orientation],
        "pixel_aspect": str(source.pixel_aspect),
        "interlaced": first.interlaced_frame,
        "frame_rate": round(float(source.rate), 3),
        "seconds": source.seconds,
        "tracks": others,
        "chapters": chapters,
        "plan": plan,
    }


def _plot(frames: list[tuple[float, float, float]], path: Path, format_name: str) -> None:
    from matplotlib.figure import Figure

    if not frames:
        raise Refusal("there are no light levels to plot")
    seconds, peaks, means = zip(*frames, strict=True)
    figure = Figure((10, 4), layout="tight")
    axes = figure.subplots()
    for label, nits in (("Peak", peaks), ("Mean", means)):
        axes.plot(seconds, nits, "o" if len(frames) == 1 else "-", label=label)
    axes.set(xlabel="Seconds", ylabel="Nits", yscale="symlog", ylim=(0, 10000))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, format=format_name)
