"""cudatonemap convert."""

import argparse
import collections
import warnings
from pathlib import Path

import av

from . import photo, video
from .files import replacing
from .request import FAILURES, Refusal, Request, plain_text, say

_VIDEO_SUFFIXES = (
    ".3gp .asf .avi .dv .flv .gif .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv .y4m".split()
)


def run(arguments: argparse.Namespace) -> int:
    request = Request.of(arguments)
    source, target = arguments.input, arguments.output
    if source.is_dir():
        return _convert_folder(source, target, request, arguments.overwrite)
    if target.is_dir():
        target /= source.with_suffix(_default_suffix(source, request)).name
    return 0 if _convert_file(source, target, request, arguments.overwrite) else 1


def _convert_file(source: Path, target: Path, request: Request, may_overwrite: bool) -> bool:
    try:
        convert = photo.convert if photo.is_photo(source) else video.convert
        # Entering resets which warnings have been shown, so that each file has its own.
        with warnings.catch_warnings(), replacing(target, source, may_overwrite) as unfinished:
            say(f"{source} -> {target}")
            convert(source, unfinished, target.suffix.lower(), request)
    except (*FAILURES, av.FFmpegError) as cause:
        say(f"error: {source}: {plain_text(cause)}")
        return False
    return True


def _default_suffix(source: Path, request: Request) -> str:
    suffix = source.suffix.lower()
    if suffix not in photo.SUFFIXES:
        return ".mp4"
    return ".png" if suffix == ".png" or request.to != "sdr" else ".jpg"


def _convert_folder(folder: Path, target: Path, request: Request, may_overwrite: bool) -> int:
    if folder.resolve().is_relative_to(target.resolve()):
        raise Refusal("the output folder must not be the input folder, or hold it")
    found = sorted(
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and target.resolve() not in path.resolve().parents
    )
    found = [path for path in found if not any(part.startswith(".") for part in path.parts)]
    names = {
        path: path.with_suffix(_default_suffix(path, request))
        for path in found
        if path.suffix.lower() in (*_VIDEO_SUFFIXES, *photo.SUFFIXES)
    }
    uses = collections.Counter(str(name).lower() for name in names.values())
    outcomes = dict.fromkeys(("converted", "already there", "failed"), 0)
    for path in found:
        if path not in names:
            say(f"{folder / path}: left out, as its suffix is not that of a video or a photo")
            continue
        # Files that differ only in their suffix keep it.
        name = (
            names[path]
            if uses[str(names[path]).lower()] == 1 or names[path] == path
            else Path(f"{path}{names[path].suffix}")
        )
        if (target / name).exists() and not may_overwrite:
            outcomes["already there"] += 1
        else:
            outcomes[
                "converted" if _convert_file(folder / path, target / name, request, may_overwrite) else "failed"
            ] += 1
    say(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["failed"] else 0
