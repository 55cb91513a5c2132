"""cudatonemap convert, on photos."""

import struct
import zlib

import numpy
import pillow_heif
import pytest
from command import command, ffmpeg, needs_ffmpeg
from conftest import linear_light, worst_difference
from cudatonemap import ToneMapper
from PIL import ExifTags, Image, ImageCms, ImageOps

COLORS = numpy.stack([*numpy.mgrid[:32, :48] * 5, numpy.full((32, 48), 90)], -1).astype(numpy.uint8)
pillow_heif.register_heif_opener()


def converted(source, suffix=".png", *options):
    target = source.with_name("out" + suffix)
    command("convert", source, target, *options)
    with Image.open(target) as image:
        image.load()
        return image


def as_srgb(frame, **tags):
    return ToneMapper().to_frame(frame, "rgb24", "sRGB", **tags).to_ndarray()


def test_a_name_inside_an_avif_need_not_be_utf_8(tmp_path):
    clean, dirty = tmp_path / "clean.avif", tmp_path / "dirty.avif"
    Image.fromarray(COLORS).save(clean)
    dirty.write_bytes(clean.read_bytes().replace(b"Color\0", b"Col\xe9r\0"))
    assert dirty.read_bytes() != clean.read_bytes()
    assert numpy.array_equal(converted(dirty), converted(clean, ".png", "--overwrite"))


@pytest.mark.parametrize(
    ("source", "target"), [(".jpg", ".jpg"), (".tif", ".png"), (".heic", ".jpg"), (".avif", ".tif"), (".png", ".heic")]
)
def test_a_photo_is_turned_and_keeps_its_exif_and_its_profile(tmp_path, source, target):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Model: "Camera"})
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: "2020:02:03 04:05:06"}
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    path = tmp_path / f"in{source}"
    Image.fromarray(COLORS).save(
        path, exif=exif.tobytes(), icc_profile=profile, **({} if source == ".tif" else {"quality": 98})
    )
    command("convert", path, tmp_path / f"out{target}")
    with Image.open(tmp_path / f"out{target}") as image, Image.open(path) as original:
        kept = image.getexif()
        assert kept[ExifTags.Base.Model] == "Camera" and kept.get(ExifTags.Base.Orientation, 1) == 1
        assert kept.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] == "2020:02:03 04:05:06"
        assert image.info["icc_profile"] == profile and image.size == (32, 48)
        assert numpy.abs(numpy.asarray(image, float) - numpy.asarray(ImageOps.exif_transpose(original))).mean() < 3


def test_a_plain_photo_is_copied(tmp_path):
    Image.fromarray(COLORS).save(tmp_path / "in.jpg")
    converted(tmp_path / "in.jpg", ".jpg")
    assert (tmp_path / "out.jpg").read_bytes() == (tmp_path / "in.jpg").read_bytes()


def test_transparency_is_kept_or_shown_over_white(tmp_path):
    pixels = numpy.dstack([COLORS, numpy.where(COLORS[..., 0] < 80, 0, 255).astype(numpy.uint8)])
    Image.fromarray(pixels).save(tmp_path / "in.tif")
    assert worst_difference(numpy.asarray(converted(tmp_path / "in.tif")), pixels) == 0
    assert numpy.asarray(converted(tmp_path / "in.tif", ".jpg"))[:8].min() > 250


def test_deep_grey_is_a_picture(tmp_path):
    Image.fromarray(COLORS[..., 0].astype(numpy.uint16) * 257).save(tmp_path / "in.tif")
    assert worst_difference(numpy.asarray(converted(tmp_path / "in.tif"))[..., 1], COLORS[..., 0]) <= 1


def test_pq_in_heic_and_png_is_tone_mapped(tmp_path):
    codes = COLORS.astype(numpy.uint16) * 200
    expected = as_srgb(codes, input_colorimetry="h273:9:16:0:1")
    tags = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9, "full_range_flag": 1}
    pillow_heif.from_bytes("RGB;16", (48, 32), codes.tobytes()).save(
        tmp_path / "in.heic", quality=-1, chroma=444, **tags
    )
    assert worst_difference(numpy.asarray(converted(tmp_path / "in.heic")), expected) <= 6
    command("convert", tmp_path / "in.heic", tmp_path / "hdr.png", "--to", "hdr10", "--set", "target-peak=10000")
    chunk = b"cICP" + bytes([9, 16, 0, 1])
    assert chunk + struct.pack(">I", zlib.crc32(chunk)) in (tmp_path / "hdr.png").read_bytes()
    assert worst_difference(numpy.asarray(converted(tmp_path / "hdr.png", ".tif")), expected) <= 6


@needs_ffmpeg
def test_exr_is_tone_mapped(tmp_path):
    light = linear_light()
    (tmp_path / "raw").write_bytes(light[..., [1, 2, 0]].transpose(2, 0, 1).tobytes())
    ffmpeg("-f rawvideo -pix_fmt gbrpf32le -s 48x32 -i", tmp_path / "raw", tmp_path / "in.exr")
    assert worst_difference(numpy.asarray(converted(tmp_path / "in.exr")), as_srgb(light)) <= 1


def test_a_damaged_photo_and_a_wrong_suffix_are_named(tmp_path):
    Image.fromarray(COLORS).save(tmp_path / "in.jpg")
    assert "must end in" in command("convert", tmp_path / "in.jpg", tmp_path / "out.mp4", status=1).stderr
    (tmp_path / "in.jpg").write_bytes((tmp_path / "in.jpg").read_bytes()[:-100])
    assert "damaged" in command("convert", tmp_path / "in.jpg", tmp_path / "out.jpg", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.jpg"]
