#!/usr/bin/python3
"""Print what cudatonemap sees in each frame of a file. Usage: frame_stats.py FILE"""

import sys

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402


def describe(stats: Gst.Structure) -> str:
    _, histogram = stats.get_array("histogram")
    _, probes = stats.get_array("probe-luminance")
    return (
        f"{stats.get_value('timestamp') / Gst.SECOND:7.3f} s"
        f"  mean {stats.get_value('mean'):7.1f}"
        f"  max {stats.get_value('max'):7.1f}"
        f"  probe {probes.get_nth(0):7.1f} {stats.get_value('unit')}"
        f"  {histogram.n_values} bins"
        f"  sharpness {stats.get_value('sharpness'):.2f}"
        f"{'  cut' if stats.get_value('scene-cut') else ''}"
    )


def main(path: str) -> int:
    Gst.init(None)
    # With a rank, decodebin plugs the parser that Dolby Vision needs.
    if dolby := Gst.ElementFactory.find("dolbyrpuparse"):
        dolby.set_rank(300)
    pipeline = Gst.parse_launch(
        "filesrc name=file ! decodebin ! cudatonemap post-messages=true probe-points=<<100,100>> ! fakesink"
    )
    pipeline.get_by_name("file").set_property("location", path)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            message = pipeline.get_bus().timed_pop(Gst.CLOCK_TIME_NONE)
            if message.type == Gst.MessageType.ERROR:
                print(message.parse_error()[0].message, file=sys.stderr)
                return 1
            if message.type == Gst.MessageType.EOS:
                return 0
            if message.has_name("cudatonemap-stats"):
                print(describe(message.get_structure()))
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
