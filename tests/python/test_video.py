"""Real decoded video, against the element."""

import fractions

import av
import numpy
import pytest
from conftest import CLIP, clip_with_matrix, run, worst_difference
from cudatonemap import ToneMapper, tonemap


def decoded(path):
    with av.open(str(path)) as container:
        return list(container.decode(video=0))


@pytest.mark.parametrize("size", [None, (100, 100)])
def test_a_whole_clip_is_within_one_code_of_the_element(phone_clip, size, backend, tmp_path):
    mapper = ToneMapper(size=size, exposure=0.5, backend=backend)
    ours = numpy.stack([mapper(frame) for frame in decoded(phone_clip)])
    count, height, width, _ = ours.shape
    assert (width, height) == (size or (182, 320))
    caps = f"video/x-raw,format=RGB,width={width},height={height},pixel-aspect-ratio=1/1"
    element = f"cudatonemap exposure=0.5 backend={backend}"
    # NVDEC's element leaves the clip's chroma site out of its caps.
    decoder = "decodebin ! capssetter caps=video/x-raw,chroma-site=mpeg2"
    pipeline = f"fdsrc ! {decoder} ! {element} ! {caps} ! filesink location=frames.rgb"
    with open(phone_clip, "rb") as clip:
        run("gst-launch-1.0", *pipeline.split(), stdin=clip, cwd=tmp_path)
    rows = numpy.fromfile(tmp_path / "frames.rgb", numpy.uint8).reshape(count, height, -1)
    assert worst_difference(ours, rows[..., : 3 * width].reshape(ours.shape)) <= 1


# ISO/IEC 14496-12 takes the pixel at (x, y) to (ax + cy, bx + dy).
@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
@pytest.mark.parametrize("transposes", [False, True])
def test_every_display_matrix_is_followed(signs, transposes, tmp_path):
    across, down = signs
    matrix = (0, down, across, 0) if transposes else (across, 0, 0, down)
    frame = decoded(clip_with_matrix(tmp_path / "turned.mp4", *matrix))[5]
    plain = tonemap(frame, video_direction="identity", dither=False)
    expected = (plain.transpose(1, 0, 2) if transposes else plain)[::down, ::across]
    assert worst_difference(tonemap(frame, dither=False), expected) <= 1


def test_tags_come_from_the_frame_unless_they_are_given():
    frame = decoded(CLIP)[3]
    planes = [
        numpy.frombuffer(plane, numpy.uint16).reshape(plane.height, -1)[:, : plane.width] for plane in frame.planes
    ]
    for colorimetry in (None, "bt2100-hlg"):
        expected = tonemap(planes, format="yuv420p10le", colorimetry=colorimetry or "bt2100-pq", chroma_site="left")
        assert worst_difference(tonemap(frame, colorimetry=colorimetry), expected) == 0


@pytest.mark.parametrize("name", ["yuv420p", "yuvj422p", "yuv411p", "yuva444p", "yuv440p", "bgr0", "gbrap", "rgb565le"])
def test_any_decoded_format_keeps_its_colours(name):
    colour = numpy.full((24, 32, 3), (200, 90, 40), numpy.uint8)
    frame = av.VideoFrame.from_ndarray(colour, format="rgb24").reformat(format=name, dst_colorspace="ITU601")
    assert worst_difference(tonemap(frame), frame.to_ndarray(format="rgb24")) <= 3


def test_a_damaged_rpu_is_a_warning():
    frame = decoded(CLIP)[0]
    with pytest.warns(RuntimeWarning, match="Dolby Vision"):
        assert worst_difference(tonemap(frame, dolby_rpu=b"\x19\x08 nonsense"), tonemap(frame)) == 0


@pytest.mark.filterwarnings("error")
def test_limited_range_grey_video_reaches_black_and_white():
    frame = av.VideoFrame.from_ndarray(numpy.array([[64, 504, 940]], numpy.uint16), format="gray10le")
    frame.color_range = 1
    assert tonemap(frame, dither=False)[0, :, 1].tolist() == [0, 128, 255]


def test_a_jpeg_with_exif_is_upright(tmp_path):
    image = pytest.importorskip("PIL.Image").new("RGB", (32, 16), (200, 90, 40))
    exif = image.getexif()
    exif[0x0112] = 6  # Orientation: a quarter turn clockwise
    image.save(tmp_path / "photo.jpg", exif=exif)
    assert worst_difference(tonemap(decoded(tmp_path / "photo.jpg")[0]), numpy.full((32, 16, 3), (200, 90, 40))) <= 2


def test_a_pixel_aspect_shapes_the_output():
    planes = numpy.full((576 * 3 // 2, 720), 128, numpy.uint8)
    picture = tonemap(planes, format="nv12", size=(320, None), pixel_aspect=fractions.Fraction(64, 45))
    assert picture.shape == (180, 320, 3) and picture.min() > 120
