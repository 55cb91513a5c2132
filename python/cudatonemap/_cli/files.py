"""Writes files so that none is left half done, and none is lost."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from .request import Refusal


@contextlib.contextmanager
def replacing(path: Path, source: Path, may_overwrite: bool) -> Iterator[Path]:
    """Gives a hidden file beside `path`, which takes its name only if the block ends well."""

    def check() -> None:
        if path.exists() and path.samefile(source):
            raise Refusal(f"{path} is the input, which is never replaced")
        if os.path.lexists(path) and not may_overwrite:
            raise Refusal(f"{path} exists; give --overwrite to replace it")

    check()
    unfinished = path.with_name(f".cudatonemap-{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished.touch()
    except OSError as cause:
        raise Refusal(f"{path} cannot be written: {cause.strerror}") from None
    try:
        yield unfinished
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        check()
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def url_of(path: Path) -> str:
    """FFmpeg would take what comes before a colon in a plain name for a protocol."""
    return f"file:{path.absolute()}"
