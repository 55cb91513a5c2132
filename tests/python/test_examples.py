"""The examples, and the Python of the manual."""

import os
import re
import shutil
import sys
from pathlib import Path

import av
import numpy
import pytest
from conftest import CLIP, ROOT, has_gpu, p010_planes, run, stacked, worst_difference
from cudatonemap import ToneMapper

EXAMPLES = ROOT / "examples/python"


def test_clip_to_pictures(phone_clip, tmp_path):
    run(sys.executable, EXAMPLES / "clip_to_pictures.py", phone_clip, tmp_path / "pictures")
    with av.open(str(tmp_path / "pictures/0000.png")) as picture, av.open(str(phone_clip)) as clip:
        expected = ToneMapper()(next(clip.decode(video=0)))
        assert worst_difference(next(picture.decode(video=0)).to_ndarray(format="rgb24"), expected) == 0


def test_data_loader(phone_clip):
    pytest.importorskip("torch")
    lines = run(sys.executable, EXAMPLES / "data_loader.py", *[phone_clip, CLIP] * 2).decode().splitlines()
    assert len(lines) == 2 and lines[0] == lines[1] and lines[0].startswith("(2, 8, 3, 224, 224), from -2.12 to ")


def test_the_c_example(backend):
    frames = [stacked(p010_planes(seed=seed)) for seed in range(3)]
    program = Path(os.environ["TONEMAP_BUILD_DIR"], "examples/map-frames")
    arguments = ["96", "64", "bt2100-hlg", "video-direction", "90r", "backend", backend]
    pictures = run(program, *arguments, input=b"".join(frames)).split(b"P6\n64 96\n255\n")[1:]
    mapper = ToneMapper(video_direction="90r", backend=backend)
    for frame, picture in zip(frames, pictures, strict=True):
        expected = mapper(frame, format="p010le", colorimetry="bt2100-hlg")
        assert worst_difference(numpy.frombuffer(picture, numpy.uint8).reshape(96, 64, 3), expected) == 0


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_python_runs(page, phone_clip, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(phone_clip, "phone.mov")
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    names = {}
    for block in blocks:
        if has_gpu() or "torch" not in block:
            exec(block, names)
    assert names["rgb"].dtype == numpy.uint8 and names["rgb"].shape[0] > names["rgb"].shape[1]
