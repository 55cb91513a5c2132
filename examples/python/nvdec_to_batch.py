#!/usr/bin/env python3
"""Decodes several clips with NVDEC into batches of half floats, all on the GPU.

Usage: nvdec_to_batch.py COLORIMETRY CLIP...

PyNvVideoCodec does not tell a clip's transfer function, so COLORIMETRY is bt709, bt2100-pq or bt2100-hlg.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import cudatonemap
import PyNvVideoCodec
import torch

WIDTH, HEIGHT = 640, 360


def decoded(clip: str) -> Iterator[tuple[Any, str, float]]:
    """Each frame, with its format and its time in seconds."""
    demuxer = PyNvVideoCodec.CreateDemuxer(clip)
    # The decoder reuses its frames. On our stream, it cannot overwrite one before it has been mapped.
    decoder = PyNvVideoCodec.CreateDecoder(
        codec=demuxer.GetNvCodecId(), cudastream=torch.cuda.current_stream().cuda_stream, usedevicememory=True
    )
    frames = (frame for packet in demuxer for frame in decoder.Decode(packet))
    for count, frame in enumerate(frames):
        yield frame, "nv12" if decoder.GetPixelFormat().name == "NV12" else "p010le", count / demuxer.FrameRate()


def batches(clips: Sequence[str], colorimetry: str) -> Iterator[torch.Tensor]:
    """A frame of each clip at a time, until the shortest ends. It works on PyTorch's current stream."""
    mappers = [cudatonemap.ToneMapper(size=(WIDTH, HEIGHT), layout="chw", dtype="float16") for _ in clips]
    for items in zip(*map(decoded, clips), strict=False):
        frames, formats, seconds = zip(*items, strict=True)
        batch = torch.empty(len(clips), 3, HEIGHT, WIDTH, dtype=torch.float16, device="cuda")
        yield cudatonemap.map_batch(mappers, frames, formats, colorimetry, seconds, out=batch)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    with torch.cuda.stream(torch.cuda.Stream()):
        for tensor in batches(sys.argv[2:], sys.argv[1]):
            print(f"{tuple(tensor.shape)} on {tensor.device}, mean {tensor.mean():.3f}")
