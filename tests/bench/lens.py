"""Times a lens beside its peers: cv2.remap on one CPU thread or, given "gpu", CV-CUDA's remap. Both have cubic taps."""

import sys
import timeit

import numpy
from cudatonemap import ToneMapper

DISTORTION = (-0.04, 0.02, -0.026, 0.008)


def lens_and_places(width, height):
    lens = {"lens_model": "fisheye", "lens_distortion": DISTORTION}
    lens["lens_matrix"] = (0.45 * width, 0.45 * width, width / 2, height / 2)
    mapper = ToneMapper(**lens)
    mapper(numpy.zeros((height, width), numpy.uint8))
    centres = numpy.stack(numpy.meshgrid(numpy.arange(width), numpy.arange(height)), -1) + 0.5
    return lens, (mapper.to_source(centres) - 0.5).astype(numpy.float32)


def seconds_of(work, calls):
    return min(timeit.repeat(work, number=calls, repeat=7)) / calls


def on_cpu(layout, shape):
    import cv2

    cv2.setNumThreads(1)
    lens, places = lens_and_places(1920, 1080)
    frame = numpy.random.default_rng(1).integers(0, 256, shape, numpy.uint8)
    out = numpy.empty_like(frame)

    def ours(**settings):
        mapper = ToneMapper(layout=layout, n_threads=1, post_messages=False, **settings)
        return seconds_of(lambda: mapper(frame, out=out), 3)

    theirs = seconds_of(lambda: cv2.remap(frame, places, None, cv2.INTER_CUBIC, out), 3)
    print(f"| 1080p {layout} | {1e3 * (ours(**lens) - ours()):.1f} | {1e3 * theirs:.1f} |")


def on_gpu():
    import cvcuda
    import torch

    calls = 200
    places = cvcuda.as_tensor(torch.from_numpy(lens_and_places(3840, 2160)[1]).cuda(), "HWC")
    frame, out = (torch.randint(0, 256, (2160, 3840, 3), dtype=torch.uint8, device="cuda") for _ in range(2))
    frame, out = cvcuda.as_tensor(frame, "HWC"), cvcuda.as_tensor(out, "HWC")

    def remap_all():
        for _ in range(calls):
            cvcuda.remap_into(out, frame, places, src_interp=cvcuda.Interp.CUBIC, map_type=cvcuda.Remap.ABSOLUTE)
        torch.cuda.synchronize()

    print(f"| CV-CUDA's remap of 4K RGB | {1e6 * seconds_of(remap_all, 1) / calls:.1f} |")


if sys.argv[1:] == ["gpu"]:
    on_gpu()
else:
    on_cpu("hwc", (1080, 1920, 3))
    on_cpu("hw", (1080, 1920))
