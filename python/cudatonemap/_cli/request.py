"""What the user has asked for, and how the command answers."""

import argparse
import dataclasses
import json
import shlex
import sys
from typing import Any

from .. import ToneMapper

COLORIMETRIES = {"sdr": "bt709", "hdr10": "bt2100-pq", "hlg": "bt2100-hlg"}


class Refusal(Exception):
    """A file or a wish that cannot be served. Its text is for the user."""


FAILURES = (Refusal, OSError, ValueError, RuntimeError, MemoryError)


@dataclasses.dataclass(frozen=True)
class Request:
    to: str
    size: tuple[int | None, int | None] | None
    preset: str | None
    settings: dict[str, str]
    codec: str | None
    quality: int | None

    @classmethod
    def of(cls, arguments: argparse.Namespace) -> "Request":
        """Refuses a wrong setting before any file is touched."""
        request = cls(
            arguments.to, arguments.size, arguments.preset, dict(arguments.set), arguments.codec, arguments.quality
        )
        request.mapper(request.size)
        return request

    def keeps_picture(self) -> bool:
        of_machine = {"backend", "cuda_device_id", "n_threads"}
        return (self.to, self.size, self.preset, self.quality) == (
            "sdr",
            None,
            None,
            None,
        ) and self.settings.keys() <= of_machine

    def mapper(self, size: tuple[int | None, int | None] | None, **defaults: Any) -> ToneMapper:
        """The user's settings win over `defaults`."""
        mapper = ToneMapper(size, post_messages=False, **defaults)
        settings: dict[str, Any] = {"preset": self.preset, **self.settings}
        mapper.set(**settings)
        return mapper


def print_properties(values: dict[str, Any], as_json: bool) -> None:
    """Prints arguments for ToneMapper, or a line for gst-launch-1.0 in a shell."""

    def word(name: str, value: Any) -> str:
        text = f"<{','.join(map(str, value))}>" if isinstance(value, list) else value
        return shlex.quote(f"{name.replace('_', '-')}={text}")

    print(json.dumps(values) if as_json else " ".join(word(name, value) for name, value in values.items()))


def say(text: str) -> None:
    """A file's name may hold control characters, which must not reach a terminal."""
    print(
        "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text), file=sys.stderr, flush=True
    )


def plain_text(cause: BaseException) -> str:
    return str(getattr(cause, "strerror", None) or cause) or "out of memory"
