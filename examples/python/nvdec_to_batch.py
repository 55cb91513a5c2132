#!/usr/bin/env python3
"""Decodes 10-bit HDR with NVDEC into batches of half floats, all on the GPU. Usage: nvdec_to_batch.py CLIP COLORIMETRY

PyNvVideoCodec does not tell a clip's transfer function, so COLORIMETRY is bt2100-pq or bt2100-hlg.
"""

import sys
from collections.abc import Iterator

import cudatonemap
import PyNvVideoCodec
import torch

WIDTH, HEIGHT = 640, 360
BATCH_FRAMES = 8


def batches(clip: str, colorimetry: str) -> Iterator[torch.Tensor]:
    """Works on PyTorch's current stream."""
    demuxer = PyNvVideoCodec.CreateDemuxer(clip)
    # The decoder reuses its frames. On our stream, it cannot overwrite one before it has been mapped.
    decoder = PyNvVideoCodec.CreateDecoder(
        codec=demuxer.GetNvCodecId(), cudastream=torch.cuda.current_stream().cuda_stream, usedevicememory=True
    )
    mapper = cudatonemap.ToneMapper(size=(WIDTH, HEIGHT), layout="chw", dtype="float16")
    batch = torch.empty(BATCH_FRAMES, 3, HEIGHT, WIDTH, dtype=torch.float16, device="cuda")
    count = 0
    for packet in demuxer:
        for frame in decoder.Decode(packet):
            seconds = count / demuxer.FrameRate()
            mapper(frame, format="p010le", colorimetry=colorimetry, time=seconds, out=batch[count % BATCH_FRAMES])
            count += 1
            if count % BATCH_FRAMES == 0:
                yield batch
                batch = torch.empty_like(batch)
    if count % BATCH_FRAMES > 0:
        yield batch[: count % BATCH_FRAMES]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with torch.cuda.stream(torch.cuda.Stream()):
        for tensor in batches(sys.argv[1], sys.argv[2]):
            print(f"{tuple(tensor.shape)} on {tensor.device}, mean {tensor.mean():.3f}")
