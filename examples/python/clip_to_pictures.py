#!/usr/bin/env python3
"""Saves an upright SDR picture for each second of a clip, such as a phone's. Usage: clip_to_pictures.py CLIP FOLDER"""

import sys
from pathlib import Path

import av
import cudatonemap


def save_pictures(clip: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    mapper = cudatonemap.ToneMapper()
    next_second = 0
    with av.open(clip) as container:
        for frame in container.decode(video=0):
            # Every frame is mapped, so that the pictures adapt to the scene as the video would.
            rgb = mapper(frame)
            if (frame.time or 0) < next_second:
                continue
            path = folder / f"{next_second:04}.png"
            av.VideoFrame.from_ndarray(rgb, format="rgb24").save(path)
            print(f"{path}: {rgb.shape[1]}x{rgb.shape[0]}")
            next_second += 1


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    save_pictures(sys.argv[1], Path(sys.argv[2]))
