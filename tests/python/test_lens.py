"""Lenses beside OpenCV, and the command that reads calibration files."""

import json
import shlex

import numpy
import pytest
from command import command
from conftest import has_gpu
from cudatonemap import ToneMapper, map_batch
from PIL import Image

SIZE = (480, 320)
CAMERA = numpy.array([[210.0, 0, 245.3], [0, 222, 157.8], [0, 0, 1]])
RADIAL = [-0.28, 0.09, 1e-3, -2e-3, -0.012, 0.02, 0.01, 1e-3, 2e-3, -1e-3, 1e-3, 5e-4, 0.01, -0.02]
LENSES = [("fisheye", [-0.04, 0.02, -0.026, 0.008])] + [("radial", RADIAL[:count]) for count in (4, 5, 8, 12, 14)]
NOISE = numpy.random.default_rng(1).integers(0, 256, (80, 120, 3), numpy.uint8)
PHOTO = numpy.array(Image.fromarray(NOISE).resize(SIZE))
CENTRES = numpy.stack(numpy.meshgrid(numpy.arange(SIZE[0]), numpy.arange(SIZE[1])), -1) + 0.5


def opencv_places(model, distortion, zoom=1, rotation=None):
    cv2 = pytest.importorskip("cv2")
    make = (cv2.fisheye if model == "fisheye" else cv2).initUndistortRectifyMap
    turn = numpy.eye(3) if rotation is None else cv2.Rodrigues(numpy.radians(rotation))[0]
    zoomed = CAMERA @ numpy.diag([zoom, zoom, 1])
    return numpy.stack(make(CAMERA, numpy.array(distortion), turn, zoomed, SIZE, cv2.CV_32FC1), -1)


@pytest.mark.parametrize(("model", "distortion"), LENSES)
def test_the_picture_and_its_places_are_opencvs(model, distortion):
    cv2 = pytest.importorskip("cv2")
    mapper = ToneMapper(lens_model=model, lens_matrix=CAMERA, lens_distortion=numpy.array([distortion]))
    places = opencv_places(model, distortion)
    assert numpy.abs(mapper(PHOTO) - cv2.remap(PHOTO, places, None, cv2.INTER_CUBIC).astype(float)).mean() < 2
    sources = mapper.to_source(CENTRES[::9, ::9])
    assert numpy.abs(sources - 0.5 - places[::9, ::9]).max() < 0.01
    assert numpy.abs(mapper.to_output(sources) - CENTRES[::9, ::9]).max() < 0.01


@pytest.mark.parametrize(
    ("view", "rotation"), [((20, 0, 0), (0, -20, 0)), ((0, 15, 0), (-15, 0, 0)), ((0, 0, 30), (0, 0, -30))]
)
def test_the_view_turns_right_up_and_clockwise(view, rotation):
    model, distortion = LENSES[0]
    mapper = ToneMapper(lens_model=model, lens_matrix=CAMERA, lens_distortion=distortion, lens_zoom=1.5, lens_view=view)
    mapper(PHOTO)
    assert numpy.abs(mapper.to_source(CENTRES) - 0.5 - opencv_places(model, distortion, 1.5, rotation)).max() < 0.01


def test_points_follow_the_crop_the_turn_and_the_calibrations_size():
    doubled = [2 * 210, 2 * 222, 2 * 245.3 + 0.5, 2 * 157.8 + 0.5]
    model, distortion = LENSES[0]
    lens = {"lens_model": model, "lens_matrix": doubled, "lens_distortion": distortion, "lens_size": (960, 640)}
    mapper = ToneMapper((200, 200), crop=(40, 20, 400, 200), video_direction="90r", **lens)
    mapper(PHOTO)
    assert mapper.to_source([149.75, 0.25]) == pytest.approx(opencv_places(model, distortion)[20, 40] + 0.5, abs=0.01)
    mapper.set(lens_view=(170, 0, 0))
    mapper(PHOTO)
    assert numpy.isnan(mapper.to_output([245, 157])).all()


BACKENDS = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not has_gpu(), reason="No GPU"))]


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("layout", ["chw", "hwc", "hw"])
@pytest.mark.parametrize("size", [None, (150, 150)])
def test_every_kind_of_array_has_the_same_picture(backend, layout, size):
    lens = {"lens_model": "fisheye", "lens_matrix": CAMERA, "lens_view": (30, 0, 0), "fill_color": (0.2, 0.4, 0.6)}
    wanted = ToneMapper(size, layout, "uint16", backend="cpu", **lens)(PHOTO) / 65535
    for dtype in ("float16", "float32"):
        tensor = ToneMapper(size, layout, dtype, mean=0.4, std=0.25, backend=backend, **lens)(PHOTO)
        assert numpy.abs(tensor * 0.25 + 0.4 - wanted).max() < 1 / 255
    assert numpy.abs(ToneMapper(size, layout, backend=backend, **lens)(PHOTO) - 255 * wanted).max() < 1.5


def test_a_batch_has_a_lens_for_each_stream():
    def mappers():
        return [
            ToneMapper((160, 100), lens_model=model, lens_matrix=CAMERA, lens_distortion=own) for model, own in LENSES
        ]

    assert numpy.array_equal(map_batch(mappers(), [PHOTO] * len(LENSES)), [mapper(PHOTO) for mapper in mappers()])


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"lens_matrix": None}, "lens.matrix"),
        ({"lens_matrix": (0, 200, 1, 1)}, "lens.matrix"),
        ({"lens_matrix": (200, 200, 1)}, "lens.matrix"),
        ({"lens_distortion": (1, 2, 3)}, "lens.distortion"),
        ({"lens_distortion": (0, 0, 0, 0, 0)}, "lens.distortion"),
        ({"lens_distortion": (0, 0, 0, numpy.nan)}, "lens.distortion"),
        ({"lens_size": (0, 100)}, "lens.size"),
        ({"lens_zoom": 0}, "lens.zoom"),
        ({"lens_view": (1, 2)}, "lens.view"),
    ],
)
def test_a_wrong_property_is_named(settings, name):
    with pytest.raises(ValueError, match=name):
        ToneMapper(**{"lens_model": "fisheye", "lens_matrix": CAMERA, **settings})(PHOTO)


def properties_in(path):
    return json.loads(command("lens", path, "--json").stdout)


WANTED = {
    "lens_model": "radial",
    "lens_matrix": [210, 222, 245.3, 157.8],
    "lens_distortion": RADIAL[:5],
    "lens_size": [480, 320],
}


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_the_command_reads_what_opencv_writes(tmp_path, suffix):
    cv2 = pytest.importorskip("cv2")
    storage = cv2.FileStorage(str(path := tmp_path / f"camera.{suffix}"), cv2.FILE_STORAGE_WRITE)
    fields = {
        "image_width": 480,
        "image_height": 320,
        "camera_matrix": CAMERA,
        "distortion_coefficients": numpy.array([RADIAL[:5]]).T,
    }
    for name, value in fields.items():
        storage.write(name, value)
    storage.release()
    assert properties_in(path) == WANTED


MATRIX_TEXT = "210, 0, 245.3, 0, 222, 157.8, 0, 0, 1"
DISTORTION_TEXT = "-0.28, 0.09, 1e-3, -2e-3, -0.012"
ROS_FILE = f"""image_width: 480
image_height: 320
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [{MATRIX_TEXT}]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [{DISTORTION_TEXT}]
"""
ROS_MESSAGE = f"height: 320\nwidth: 480\ndistortion_model: plumb_bob\nD: [{DISTORTION_TEXT}]\nK: [{MATRIX_TEXT}]\n---\n"
ROS_INI = f"""# oST version 5.0 parameters

[image]

width
480

height
320

[narrow_stereo]

camera matrix
210 0 245.3
0 222 157.8
0 0 1

distortion
{DISTORTION_TEXT.replace(",", "")}
"""


@pytest.mark.parametrize("text", [ROS_FILE, ROS_MESSAGE, ROS_INI], ids=["file", "message", "ini"])
def test_the_command_reads_what_ros_writes(tmp_path, text):
    (path := tmp_path / "ost").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert properties_in(path) == WANTED


def test_the_commands_line_is_ready_for_a_shell_or_else_the_cause_is_named(tmp_path):
    (path := tmp_path / "ost.yaml").write_text(ROS_FILE.replace("plumb_bob", "equidistant").replace("-0.012", "0"))
    mapper = ToneMapper(**dict(word.split("=") for word in shlex.split(command("lens", path).stdout)))
    assert (mapper.get("lens_model"), mapper.get("lens_distortion")) == ("fisheye", RADIAL[:4])
    for text, cause in [
        ("hello", "not a calibration"),
        ("%YAML:1.0\n---\na: [1, 2\n", "not a calibration"),
        (ROS_FILE.replace("plumb_bob", "omni"), "omni"),
        (ROS_FILE.replace("210, 0,", "210, 3,"), "skew"),
        (ROS_FILE.replace("210", "0"), "lens"),
    ]:
        path.write_text(text)
        assert cause in command("lens", path, status=1).stderr


@pytest.mark.skipif(not has_gpu(), reason="No GPU")
def test_lenses_share_the_launches_of_a_batch():
    torch = pytest.importorskip("torch")
    lenses = [{"lens_model": model, "lens_matrix": CAMERA, "lens_distortion": own} for model, own in LENSES]
    frames = [torch.from_numpy(PHOTO).cuda()] * len(lenses)
    batch = torch.from_dlpack(map_batch([ToneMapper((300, 200), **lens) for lens in lenses], frames))
    for picture, lens in zip(batch, lenses, strict=True):
        assert torch.equal(picture, torch.from_dlpack(ToneMapper((300, 200), **lens)(frames[0])))
