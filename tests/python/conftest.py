import os
import struct
import subprocess
import warnings
from pathlib import Path

import numpy
import pytest

ROOT = Path(__file__).parents[2]
CLIP = ROOT / "tests/data/ball-pq.mp4"


def has_gpu():
    """Our own code has no say, so that a backend which fails to start fails its tests."""
    return os.environ.get("TONEMAP_HAS_CUDA") != "0" and Path("/dev/nvidiactl").exists()


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda" and not has_gpu():
        pytest.skip("No GPU")
    return request.param


@pytest.fixture
def torch():
    """PyTorch with a GPU."""
    if not has_gpu():
        pytest.skip("No GPU")
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def colour():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield pytest.importorskip("colour")


@pytest.fixture
def phone_clip(tmp_path):
    """As a phone held upright records it."""
    return clip_with_matrix(tmp_path / "it's a phone.mp4", 0, 1, -1, 0)


def clip_with_matrix(path, a, b, c, d):
    data = bytearray(CLIP.read_bytes())
    matrix_offset = data.index(b"tkhd") + 44
    struct.pack_into(">5i", data, matrix_offset, a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
    return path


def p010_planes(width=96, height=64, seed=0):
    """Smooth luma and chroma with a little noise, in the high ten bits."""
    random = numpy.random.default_rng(seed)
    y, x = numpy.mgrid[:height, :width] / max(width, height)
    luma = 420 + 260 * numpy.sin(7 * x + seed) * numpy.cos(5 * y) + random.normal(0, 4, x.shape)
    chroma = 512 + 50 * numpy.stack([numpy.sin(9 * y + x), numpy.cos(6 * x - seed)], -1)[::2, ::2]
    return [luma.astype(numpy.uint16) << 6, numpy.ascontiguousarray(chroma.astype(numpy.uint16) << 6)]


def stacked(planes):
    return numpy.concatenate([plane.reshape(-1, planes[0].shape[1]) for plane in planes])


def linear_light(width=48, height=32):
    y, x = numpy.mgrid[:height, :width]
    return numpy.exp2(numpy.stack([x / 6 - 6, y / 5 - 5, (x + y) / 12 - 5], -1)).astype(numpy.float32)


def worst_difference(one, other):
    assert one.shape == other.shape
    return numpy.abs(one.astype(float) - other.astype(float)).max()


def run(*command, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, timeout=200, **options)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """Ends on the same line as the C++ tests."""
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors, skipped = (len(stats.get(kind, [])) for kind in ("passed", "failed", "error", "skipped"))
    print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")
