"""to_frame(), and arrays of words and of grey."""

from fractions import Fraction

import numpy
import pytest
from conftest import CLIP, p010_planes, stacked, worst_difference
from cudatonemap import ToneMapper, tonemap

av = pytest.importorskip("av")
PQ = {"format": "p010le", "colorimetry": "bt2100-pq"}


@pytest.mark.parametrize(
    ("format_name", "colorimetry", "tags"),
    [
        ("yuv420p", None, (1, 1, 1, 1)),
        ("yuvj420p", None, (1, 1, 6, 2)),
        ("yuv420p10le", "bt2100-hlg", (9, 18, 9, 1)),
        ("p010le", "bt2100-pq", (9, 16, 9, 1)),
    ],
)
def test_a_frame_is_tagged_and_timed_and_reads_back(backend, format_name, colorimetry, tags):
    with av.open(str(CLIP)) as container:
        source = list(container.decode(video=0))[3]
    frame = ToneMapper(backend=backend, target_peak=1000).to_frame(source, format_name, colorimetry)
    assert (frame.format.name, frame.color_primaries, frame.color_trc, frame.colorspace, frame.color_range) == (
        format_name,
        *tags,
    )
    assert (frame.pts, frame.time_base, frame.duration) == (source.pts, source.time_base, source.duration)
    assert numpy.abs(tonemap(frame).astype(float) - tonemap(source)).mean() < 2


def test_an_array_gets_its_time_and_its_fields():
    frame = ToneMapper().to_frame(
        p010_planes(), time=1.5, interlaced=True, input_format="p010le", input_colorimetry="bt2100-pq"
    )
    assert frame.pts * frame.time_base == Fraction(3, 2) and frame.interlaced_frame


@pytest.mark.parametrize(
    "geometry",
    [{}, {"size": (40, 70), "video_direction": "90r", "fill_color": (1, 1, 1)}, {"size": (24, 16), "blur": 1}],
)
@pytest.mark.parametrize("dtype", ["uint8", "uint16", "float16", "float32"])
@pytest.mark.parametrize("layout", ["hwc", "chw", "hw"])
def test_every_layout_and_dtype_holds_the_same_picture(backend, layout, dtype, geometry):
    rgb = tonemap(p010_planes(), dtype="float32", **PQ, **geometry)
    expected = {"hwc": rgb, "chw": rgb.transpose(2, 0, 1), "hw": rgb @ [0.2126, 0.7152, 0.0722]}[layout]
    actual = tonemap(p010_planes(), layout=layout, dtype=dtype, backend=backend, dither=False, **PQ, **geometry)
    top = numpy.iinfo(dtype).max if dtype.startswith("uint") else 1
    assert actual.dtype == dtype and worst_difference(actual / top, expected) * 255 <= 1


@pytest.mark.parametrize("format_name", ["nv12", "p010le"])
def test_a_frame_stays_on_the_gpu(torch, format_name):
    source = stacked(p010_planes())
    tags = {"input_format": "p010le", "input_colorimetry": "bt2100-pq"}
    on_gpu = torch.from_numpy(source.view(numpy.int16)).cuda()
    frame = ToneMapper().to_frame(on_gpu, format_name, **tags)
    on_host = ToneMapper().to_frame(on_gpu, format_name, on_device=False, **tags)
    assert (frame.format.name, frame.sw_format.name, on_host.format.name) == ("cuda", format_name, format_name)
    assert worst_difference(torch.from_dlpack(tonemap(frame)).cpu().numpy(), tonemap(on_host)) <= 1
