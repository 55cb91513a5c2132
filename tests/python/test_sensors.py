"""Cleaning behind a real codec and across calls, and the command that calibrates."""

import json
import shlex

import numpy
import pytest
from command import command, ffmpeg, needs_ffmpeg
from cudatonemap import ToneMapper
from cudatonemap._cli.calibration import colorimetry

RANDOM = numpy.random.default_rng(1)
Y, X = numpy.mgrid[:360, :640]
SCENE = 50 + 25 * numpy.sin(X / 37) * numpy.cos(Y / 23) + 4 * numpy.sin(X / 2.3 + Y / 3.1)


@needs_ffmpeg
@pytest.mark.parametrize("preset", ["medium", "veryfast -tune zerolatency"])
def test_noise_that_went_through_x264_is_halved(tmp_path, preset):
    (tmp_path / "raw").write_bytes((SCENE + RANDOM.normal(0, 4, (40, *SCENE.shape))).round().astype("u1").tobytes())
    coded = tmp_path / "coded.mkv"
    ffmpeg(
        "-f rawvideo -pix_fmt gray -s 640x360 -i",
        tmp_path / "raw",
        *f"-pix_fmt yuvj420p -c:v libx264 -crf 23 -preset {preset}".split(),
        coded,
    )
    frames = numpy.frombuffer(ffmpeg("-i", coded, *"-pix_fmt gray -f rawvideo -".split()), "u1").reshape(-1, 360, 640)
    mapper = ToneMapper(layout="hw", method="none", denoise=1)
    shown = numpy.array([mapper(frame) for frame in frames], float)
    before, after = (numpy.abs(numpy.diff(clip[15:].astype(float), axis=0)).mean() for clip in (frames, shown))
    assert after <= before / 2


def test_the_levels_of_eight_bit_grey_apply():
    ramp = numpy.tile(numpy.arange(256, dtype="u1"), (16, 1))
    shown = ToneMapper(layout="hw", range_min=20, range_max=120)(ramp)[0]
    assert shown[20] == 0 and shown[120] == 255 and 110 < shown[70] < 140
    shown = ToneMapper(layout="hw", black_level=64)(ramp)[0]
    assert shown[64] == 0 and shown[80] > 30


def test_reset_forgets_stripes():
    clean = (7000 + 4 * SCENE).astype("u2")
    striped = (clean + RANDOM.normal(0, 8, 640)).astype("u2")
    mapper = ToneMapper(destripe=True)
    for _ in range(10):
        mapper(striped)
    mapper.reset()
    assert numpy.array_equal(mapper(clean), ToneMapper(destripe=True)(clean))


def test_cleaning_carries_on_while_the_crop_changes_size():
    settings = {"layout": "hw", "denoise": 1, "defective_pixels": True, "range_min": 7000, "range_max": 7400}
    changing, fixed = ToneMapper(**settings), ToneMapper(**settings)
    for index in range(8):
        frame = (7000 + 4 * SCENE + RANDOM.normal(0, 10, SCENE.shape)).astype("u2")
        frame[50, 50] = 0
        changing.set(crop=(0, 0, 300 + 8 * index, 200))
        part, whole = changing(frame), fixed(frame)
    assert numpy.array_equal(part, whole[:200, : part.shape[1]]) and part[50, 50] > 50


GAINS, BLACK, CORNER_GAIN = numpy.array([1.9, 1, 1.5]), 200, 1.6
MATRIX = numpy.array([[1.7, -0.5, -0.2], [-0.3, 1.6, -0.3], [0.0, -0.6, 1.6]])


def recorded(path, light, is_shaded=False):
    """A 12-bit mosaic of linear sRGB, whose bytes are swapped."""
    radii = ((X - 319.5) ** 2 + (Y - 179.5) ** 2) / (320**2 + 180**2)
    colors = light @ numpy.linalg.inv(MATRIX).T / GAINS / (1 + is_shaded * (CORNER_GAIN - 1) * radii[..., None])
    sites = numpy.take_along_axis(colors, (X % 2 + Y % 2)[..., None], -1)[..., 0]
    (BLACK + sites * (4095 - BLACK) + RANDOM.normal(0, 3, X.shape)).clip(0, 4095).round().astype(">u2").tofile(path)
    return path


@pytest.fixture
def chart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    colors = pytest.importorskip("cudatonemap._cli.calibration.color_fit").CHART_LIGHT
    light = numpy.full((360, 640, 3), 0.25)
    light[65:295, 150:490] = 0.01
    for index, color in enumerate(colors):
        top, left = 75 + index // 6 * 55, 160 + index % 6 * 55
        light[top : top + 45, left : left + 45] = 0.8 * color
    return light


def test_the_chart_and_its_measure_are_those_of_colour_science(colour):
    srgb = colour.RGB_COLOURSPACES["sRGB"]
    checker = colour.CCS_COLOURCHECKERS["ColorChecker24 - After November 2014"]
    wanted = colour.XYZ_to_RGB(colour.xyY_to_XYZ(list(checker.data.values())), srgb, checker.illuminant, "Bradford")
    assert colorimetry.chart_light() == pytest.approx(wanted, abs=3e-4)

    signals = numpy.random.default_rng(1).random((2, 5000, 3)) ** 2
    signals[0, :50], signals[1, 25:75] = 0, 0.5
    light = colorimetry.light_of_srgb(signals)
    assert light == pytest.approx(colour.cctf_decoding(signals))
    lab = colorimetry.cielab(light)
    assert lab == pytest.approx(colour.XYZ_to_Lab(light @ srgb.matrix_RGB_to_XYZ.T), abs=0.02)
    assert colorimetry.ciede2000(*lab) == pytest.approx(colour.delta_E(*lab, "CIE 2000"), abs=1e-6)


def calibrate(*words, status=0):
    return command("calibrate", *words, "--format", "rggb12be", "--size", "640x360", status=status)


@pytest.mark.parametrize("corners", [[], ["--corners", "457,262,182,262,182,97,457,97"]])
def test_calibrate_finds_the_camera(chart, tmp_path, corners):
    result = calibrate(recorded("it's raw", chart), "--json", *corners)
    found = json.loads(result.stdout)
    assert found["black_level"] == pytest.approx(BLACK, abs=10) and found["white_level"] == 4095
    assert found["channel_gains"] == pytest.approx(GAINS, abs=0.03)
    assert found["color_matrix"] == pytest.approx(MATRIX.ravel(), abs=0.05)
    assert "before, 0." in result.stderr and (tmp_path / "it's raw-patches.png").stat().st_size > 0
    ToneMapper(**found)


def test_calibrate_takes_a_dark_frame_and_a_wall(chart):
    frames = [recorded(name, light, True) for name, light in [("a", chart), ("b", 0 * chart), ("c", 0 * chart + 0.6)]]
    line = calibrate(frames[0], "--dark", frames[1], "--wall", frames[2]).stdout
    mapper = ToneMapper(**dict(word.split("=") for word in shlex.split(line)))
    assert mapper.get("black_level") == pytest.approx(BLACK, abs=0.5)
    assert mapper.get("vignetting") == pytest.approx([CORNER_GAIN] * 3, abs=0.02)
    assert mapper.get("channel_gains") == pytest.approx(GAINS, abs=0.03)


def test_calibrate_names_what_is_wrong(chart, tmp_path):
    good = recorded("good", chart)
    (tmp_path / "short").write_bytes(bytes(1000))
    for words, cause in [
        ([recorded("bright", 2 * chart)], "clipped"),
        ([recorded("empty", 0 * chart + 0.3)], "no 24-patch chart"),
        ([good, "--corners", "10,10,100,10,100,50,10,50"], "no 24-patch chart"),
        ([good, "--dark", good], "not dark"),
        (["short"], "1000 bytes"),
    ]:
        result = calibrate(*words, status=1)
        assert cause in result.stderr and not result.stdout
