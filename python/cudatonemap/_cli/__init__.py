"""The command cudatonemap. Its libraries are the extra `cli`."""

import importlib
import signal
import sys
import warnings

from .arguments import parse
from .request import FAILURES, plain_text, say

_INTERRUPTED_STATUS = 128 + signal.SIGINT


def main() -> int:
    arguments = parse(sys.argv[1:])
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
    try:
        # Each command loads only the libraries that it needs.
        return int(importlib.import_module(f".{arguments.module}", __name__).run(arguments))
    except ModuleNotFoundError as cause:
        say(f"error: {cause.name} is missing; install the package with its extra, as in: pip install '.[cli]'")
    except KeyboardInterrupt:
        say("interrupted")
        return _INTERRUPTED_STATUS
    except FAILURES as cause:
        say(f"error: {plain_text(cause)}")
    return 1
