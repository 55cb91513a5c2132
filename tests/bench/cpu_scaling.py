"""Times one CPU thread beside PyAV, from 1080p 4:2:0 SDR to 224x224 RGB."""

import statistics
import timeit

import av
import cudatonemap
import numpy

SIDE = 224
CALLS = 20
RUNS = 15

frame = av.VideoFrame.from_ndarray(numpy.random.default_rng(0).integers(16, 235, (1620, 1920), numpy.uint8), "yuv420p")
mapper = cudatonemap.ToneMapper(size=(SIDE, SIDE), add_borders=False, n_threads=1)
calls = {
    "cudatonemap": lambda: mapper(frame),
    "PyAV, bicubic": lambda: frame.to_ndarray(
        width=SIDE, height=SIDE, format="rgb24", interpolation="BICUBIC", threads=1
    ),
}
runs = [[timeit.timeit(call, number=CALLS) / CALLS for call in calls.values()] for _ in range(RUNS)]
for name, seconds in zip(calls, zip(*runs, strict=True), strict=True):
    print(f"| {name} | {statistics.median(seconds) * 1e3:.2f} ms |")
