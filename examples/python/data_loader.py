#!/usr/bin/env python3
"""Feeds HDR and SDR clips to a model as normalised tensors, from worker processes. Usage: data_loader.py CLIP..."""

import itertools
import sys

import av
import cudatonemap
import torch

SIDE_PIXELS = 224
FRAMES_PER_CLIP = 8
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


class Clips:
    """A map-style data set. Each item is the first frames of a clip, as frames x channels x height x width."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        # Each worker gets its own copy. The workers already fill the cores, so one thread is enough for each.
        self.mapper = cudatonemap.ToneMapper(
            size=(SIDE_PIXELS, SIDE_PIXELS),
            layout="chw",
            dtype="float32",
            mean=IMAGENET_MEAN,
            std=IMAGENET_STD,
            post_messages=False,
            n_threads=1,
        )

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> torch.Tensor:
        self.mapper.reset()
        frames = torch.zeros(FRAMES_PER_CLIP, 3, SIDE_PIXELS, SIDE_PIXELS)
        with av.open(self.paths[index]) as container:
            for place, frame in enumerate(itertools.islice(container.decode(video=0), FRAMES_PER_CLIP)):
                self.mapper(frame, out=frames[place])
        return frames


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for batch in torch.utils.data.DataLoader(Clips(sys.argv[1:]), batch_size=2, num_workers=2):
        print(f"{tuple(batch.shape)}, from {batch.min():.2f} to {batch.max():.2f}")
