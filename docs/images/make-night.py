#!/usr/bin/python3
"""Makes night.jpg: a photo as a noisy raw sensor would record it, before and after cleaning.

GST_PLUGIN_PATH=build/gst docs/images/make-night.py /usr/share/blender/datafiles/studiolights/world/night.exr
"""

import os
import subprocess
import sys
from pathlib import Path

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"
import cv2  # noqa: E402
import numpy as np  # noqa: E402

WIDTH, HEIGHT, FRAMES = 448, 256, 30
MEDIAN_ELECTRONS, COUNTS_PER_ELECTRON, BLACK_COUNTS, TOP_COUNTS = 12, 4, 240, 4095


def record(photo: str) -> bytes:
    """Returns RGGB frames with shot and read noise, column offsets and stuck samples."""
    light = cv2.imread(photo, cv2.IMREAD_UNCHANGED)[120 : 120 + HEIGHT, 480 : 480 + WIDTH].clip(0)
    mosaic = light[..., 1].copy()
    mosaic[0::2, 0::2] = light[0::2, 0::2, 2] / 1.8
    mosaic[1::2, 1::2] = light[1::2, 1::2, 0] / 1.6
    random = np.random.default_rng(1)
    electrons = random.poisson(mosaic * MEDIAN_ELECTRONS / np.median(mosaic), (FRAMES, HEIGHT, WIDTH))
    counts = BLACK_COUNTS + COUNTS_PER_ELECTRON * (electrons + random.normal(0, 2, electrons.shape))
    counts += random.normal(0, 8, WIDTH)
    counts[:, random.random(mosaic.shape) < 0.001] = TOP_COUNTS
    return bytes(counts.round().clip(0, TOP_COUNTS).astype("<u2").tobytes())


def last_frame(frames: bytes, properties: str) -> bytes:
    pipeline = (
        f"fdsrc ! video/x-bayer,format=rggb12le,width={WIDTH},height={HEIGHT},framerate=30/1 ! cudatonemap max-gain=32 "
        f"black-level={BLACK_COUNTS} {properties} ! video/x-raw,format=BGR ! fdsink"
    )
    shown = subprocess.run(["gst-launch-1.0", "-q", *pipeline.split()], input=frames, capture_output=True, check=True)
    return shown.stdout[-3 * WIDTH * HEIGHT :]


def main() -> None:
    frames = record(sys.argv[1])
    halves = [last_frame(frames, properties) for properties in ("", "denoise=1 defective-pixels=true destripe=true")]
    picture = np.hstack([np.frombuffer(half, np.uint8).reshape(HEIGHT, WIDTH, 3) for half in halves])
    cv2.imwrite(str(Path(__file__).with_name("night.jpg")), picture, [cv2.IMWRITE_JPEG_QUALITY, 88])


if __name__ == "__main__":
    main()
